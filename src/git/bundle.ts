import { readFileSync, statSync } from 'node:fs';
import { writeAtomic } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import { readCommit } from './commits.ts';
import { git } from './git.ts';
import type { Repository } from './repository.ts';

type Unbundled =
  { kind: 'read'; commit: string } | { kind: 'corrupt'; why: string } | { kind: 'lacks-base'; base: string };

const LARGEST_BUNDLE = 2 ** 30;
const LONGEST_HEADER = 64 * 1024;

/** Writes a git bundle that holds one commit under `ref`, for a repository that has its parents. */
export async function writeBundle(repository: Repository, file: string, ref: string, commit: string): Promise<void> {
  const { parents } = await readCommit(repository.objects, commit);
  const input = [commit, ...parents.map((parent) => `^${parent}`), ''].join('\n');
  const pack = await git(repository, ['pack-objects', '--quiet', '--revs', '--stdout'], { input });
  const signature = commit.length === 40 ? ['# v2 git bundle'] : ['# v3 git bundle', '@object-format=sha256'];
  const header = [...signature, ...parents.map((parent) => `-${parent} base`), `${commit} ${ref}`, '', ''].join('\n');
  writeAtomic(file, Buffer.concat([Buffer.from(header), pack.bytes]));
}

/** Takes in a stranger's bundle: every object is checked as `git fsck` would, and no ref is touched. */
export async function readBundle(repository: Repository, file: string): Promise<Unbundled> {
  if (statSync(file).size > LARGEST_BUNDLE) return { kind: 'corrupt', why: 'it is larger than the limit of 1 GiB' };
  const bytes = readFileSync(file);
  const gap = bytes.subarray(0, LONGEST_HEADER).indexOf('\n\n');
  const [signature = '', ...lines] = bytes.toString('utf8', 0, Math.max(gap, 0)).split('\n');
  if (!/^# v[23] git bundle$/.test(signature)) return { kind: 'corrupt', why: 'it is not a git bundle' };
  const ids = (pattern: RegExp): string[] => lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);
  const [commit, ...others] = new Set(ids(/^([0-9a-f]{40,64}) /));
  if (commit === undefined || others.length > 0) return { kind: 'corrupt', why: 'it does not name exactly one commit' };
  for (const base of ids(/^-([0-9a-f]{40,64})/))
    if (!(await repository.objects.find(base))) return { kind: 'lacks-base', base };

  const args = ['unpack-objects', '-q', '--strict'];
  const { code, stderr } = await git(repository, args, { input: bytes.subarray(gap + 2), expect: 'any' });
  if (code !== 0) return { kind: 'corrupt', why: oneLine(stderr, 200) };
  const isWhole = (await repository.objects.find(commit))?.type === 'commit';
  return isWhole ? { kind: 'read', commit } : { kind: 'corrupt', why: 'it lacks the commit that it names' };
}
