import { git } from '../../git/git.ts';
import { openHistory } from '../../git/history.ts';
import type { Repository } from '../../git/repository.ts';
import { connectGitHub } from '../../github/connect.ts';
import { listReleases, type Release } from '../../github/releases.ts';
import { sha256 } from '../../system/digest.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { RELEASE_SCHEMA, type ReleasePlan } from './decide.ts';
import { openCleanRepository, type ReleaseRequest } from './plan.ts';
import { isStableVersion, resolveTarget } from './range.ts';

interface VersionTag {
  name: string;
  source: 'local' | 'remote';
  remote?: string;
  targetCommit: string;
}

/** All that starting again from a version would have to remove. */
export interface ResetPlan extends Pick<ReleasePlan, 'schema' | 'schemaVersion' | 'state' | 'target' | 'approval'> {
  targetVersion: string;
  planDigest: string;
  tags: VersionTag[];
  releases: Release[];
}

export async function planReset(invocation: Invocation, version: string, range: ReleaseRequest): Promise<ResetPlan> {
  if (!isStableVersion(version) || (range.from ?? range.to ?? range.impact ?? range.reason) !== undefined) {
    throw new RoundfixError('usage', '--reset-to takes a stable version, and goes with no range or impact', {
      hint: 'roundfix release plan --reset-to v0.1.0',
    });
  }
  const repository = await openCleanRepository(invocation);
  const target = await resolveTarget(repository, 'HEAD');
  const { api, remote } = await connectGitHub(repository, invocation);
  const local = [...(await (await openHistory(repository)).tags())].map(
    ([name, targetCommit]): VersionTag => ({ name, source: 'local', targetCommit }),
  );
  const published = remote ? await remoteTags(repository, remote, invocation.signal) : [];
  const tags = [...local, ...published].filter(({ name }) => isStableVersion(name));
  const inventory = { targetVersion: version, target, tags, releases: await listReleases(api) };
  const planDigest = `sha256:${sha256(JSON.stringify(inventory))}`;
  const question = `Approve starting again from ${version}, by plan ${planDigest}?`;
  const approval = { required: true, increment: 'none', proposedVersion: version, question } as const;
  return {
    schema: RELEASE_SCHEMA,
    schemaVersion: RELEASE_SCHEMA,
    state: 'approval_required',
    ...inventory,
    planDigest,
    approval,
  };
}

async function remoteTags(repository: Repository, remote: string, signal: AbortSignal): Promise<VersionTag[]> {
  const { text } = await git(repository, ['ls-remote', '--tags', '--', remote], { signal, supervision: 'family' });
  // An annotated tag is listed twice, the second time with its commit.
  const commits = new Map(
    [...text.matchAll(/^(\w+)\trefs\/tags\/([^^\n]+)/gm)].map(([, id = '', name = '']) => [name, id]),
  );
  return [...commits].map(([name, targetCommit]) => ({ name, source: 'remote', remote, targetCommit }));
}
