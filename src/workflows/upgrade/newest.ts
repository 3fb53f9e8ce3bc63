import compare from 'semver/functions/compare.js';
import valid from 'semver/functions/valid.js';
import * as v from 'valibot';
import { bin, name } from '../../../package.json';
import { type GitPlace, git } from '../../git/git.ts';
import { RoundfixError } from '../../system/errors.ts';
import { isStableVersion } from '../release/range.ts';
import type { Release } from './installation.ts';

type Candidate = Required<Release>;

// The Go program's repository has version tags too, and must never be taken for ours.
const ourManifest = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    name: v.literal(name),
    bin: v.object({ roundfix: v.literal(bin.roundfix) }),
    version: v.pipe(
      v.string(),
      v.check((written) => valid(written) !== null),
    ),
  }),
);

/** The highest version tag of a clone, or its default branch where it has none. Undefined where it is empty. */
export async function newestRelease(clone: GitPlace, url: string): Promise<Candidate | undefined> {
  const tags = (await git(clone, ['tag', '--list', '--no-column'])).text.split('\n').filter(isStableVersion);
  const tag = tags.sort(compare).at(-1);
  const revision = `${tag ? `refs/tags/${tag}` : 'HEAD'}^{commit}`;
  const { text: commit } = await git(clone, ['rev-parse', '--quiet', '--verify', revision], { expect: [0, 1] });
  if (commit === '') return undefined;
  const written = await git(clone, ['cat-file', 'blob', `${commit}:package.json`], { expect: 'any' });
  const { success, output } = v.safeParse(ourManifest, written.text);
  if (success) return { version: output.version, commit };
  throw new RoundfixError('preflight', `${url} does not hold this program`, {
    hint: 'Name the repository that you installed from: `roundfix upgrade --from <git url>`.',
  });
}

/** A higher version, or the same one further along in history. An upgrade never goes back. */
export async function isNewer(clone: GitPlace, candidate: Candidate, current: Release): Promise<boolean> {
  const order = compare(candidate.version, current.version);
  if (order !== 0 || !current.commit || current.commit === candidate.commit) return order > 0;
  return (
    (await git(clone, ['merge-base', '--is-ancestor', current.commit, candidate.commit], { expect: 'any' })).code === 0
  );
}
