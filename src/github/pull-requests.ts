import type { GitHubApi } from './api.ts';
import { GitHubError, type Purpose } from './failure.ts';

export interface PullRequest {
  id: string;
  number: number;
  state: 'OPEN' | 'CLOSED' | 'MERGED';
  isCrossRepository: boolean;
  /** The author of a fork lets the base repository's members push to its branch. */
  maintainerCanModify: boolean;
  headBranch: string;
  /** After a push, this can trail the branch for some seconds. */
  headSha: string;
  /** `owner/name`; missing where the fork was deleted. */
  headRepository: string | undefined;
  baseBranch: string;
  /** That of the repository which has the head branch. */
  defaultBranch: string | undefined;
  /** `UNKNOWN` while GitHub works it out. */
  mergeable: 'MERGEABLE' | 'CONFLICTING' | 'UNKNOWN';
  /** Such as `CLEAN`, `BLOCKED`, `BEHIND` or `DIRTY`. */
  mergeState: string;
  /** An older server has no merge queues, and tells neither. */
  isMergeQueueEnabled?: boolean;
  isInMergeQueue?: boolean;
  /** Such as `WRITE` or `READ`; an app's token has none. */
  viewerPermission: string | undefined;
}

/** A pull request as the REST API names it. */
interface PullRequestLink {
  number: number;
  url: string;
  state: PullRequest['state'];
  headSha: string;
  mergeCommit: string | undefined;
}

interface HeadAnswer {
  repository: {
    viewerPermission: string | null;
    defaultBranchRef: { name: string } | null;
    pullRequest:
      | (Pick<PullRequest, 'id' | 'state' | 'isCrossRepository' | 'maintainerCanModify' | 'mergeable'> & {
          headRefName: string;
          headRefOid: string;
          baseRefName: string;
          headRepository: { nameWithOwner: string; defaultBranchRef: { name: string } | null } | null;
          mergeStateStatus?: string;
        })
      | null;
  } | null;
}

interface RestPull {
  number: number;
  html_url: string;
  state: 'open' | 'closed';
  merged?: boolean;
  merged_at?: string | null;
  merge_commit_sha: string | null;
  head: { sha: string };
}

export const READ_PULLS = 'Pull requests: read';
export const WRITE_PULLS = 'Pull requests: write';

const HEAD = `query Head($owner: String!, $repo: String!, $pr: Int!) {
  repository(owner: $owner, name: $repo) {
    viewerPermission defaultBranchRef { name }
    pullRequest(number: $pr) {
      id state isCrossRepository maintainerCanModify headRefName headRefOid baseRefName
      headRepository { nameWithOwner defaultBranchRef { name } } mergeable mergeStateStatus
      isMergeQueueEnabled isInMergeQueue
    }
  }
}`;

export async function readPullRequest(api: GitHubApi, number: number): Promise<PullRequest> {
  const purpose = { to: `read pull request #${number} of ${api.repository}`, needs: READ_PULLS };
  const { repository } = await api.query<HeadAnswer>(purpose, HEAD, { pr: number });
  if (!repository?.pullRequest) throw new GitHubError(purpose, { status: 404, message: 'it was not found' });
  const { headRefName, headRefOid, baseRefName, headRepository, mergeStateStatus, ...same } = repository.pullRequest;
  return {
    number,
    ...same,
    headBranch: headRefName,
    headSha: headRefOid,
    headRepository: headRepository?.nameWithOwner,
    baseBranch: baseRefName,
    defaultBranch: (same.isCrossRepository ? headRepository : repository)?.defaultBranchRef?.name,
    mergeState: mergeStateStatus ?? 'UNKNOWN',
    viewerPermission: repository.viewerPermission ?? undefined,
  };
}

/** The pull request from a branch of this repository: the open one, or else the newest. */
export async function findPullRequest(api: GitHubApi, branch: string): Promise<PullRequestLink | undefined> {
  const purpose = { to: `look for the pull request from ${branch}`, needs: READ_PULLS };
  const query = { head: `${api.location.owner}:${branch}`, state: 'all' };
  const found = (await api.list<RestPull>(purpose, '/pulls', undefined, query)).sort((a, b) => b.number - a.number);
  const pull = found.find(({ state }) => state === 'open') ?? found[0];
  return pull && toLink(pull);
}

/** Opens a pull request from `head`, or returns the one that is open already. */
export async function openPullRequest(
  api: GitHubApi,
  draft: { head: string; base: string; title: string; body: string },
): Promise<PullRequestLink> {
  const purpose = { to: `open a pull request from ${draft.head}`, needs: WRITE_PULLS };
  const query = { head: `${api.location.owner}:${draft.head}`, state: 'open' };
  const findResult = async (): Promise<RestPull | undefined> =>
    (await api.list<RestPull>(purpose, '/pulls', undefined, query))[0];
  return toLink(
    (await findResult()) ?? (await api.write({ ...purpose, method: 'POST', path: '/pulls', body: draft, findResult })),
  );
}

export async function readPullRequestLink(api: GitHubApi, purpose: Purpose, number: number): Promise<PullRequestLink> {
  return toLink(await api.get<RestPull>(purpose, `/pulls/${number}`));
}

function toLink(pull: RestPull): PullRequestLink {
  const merged = Boolean(pull.merged || pull.merged_at);
  return {
    number: pull.number,
    url: pull.html_url,
    state: merged ? 'MERGED' : pull.state === 'open' ? 'OPEN' : 'CLOSED',
    headSha: pull.head.sha,
    // Before the merge, this field holds a trial merge.
    mergeCommit: (merged && pull.merge_commit_sha) || undefined,
  };
}
