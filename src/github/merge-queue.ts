import type { GitHubApi } from './api.ts';
import { onFault } from './failure.ts';
import { type PullRequest, READ_PULLS, readPullRequest } from './pull-requests.ts';

const ENQUEUE = `mutation Enqueue($id: ID!, $sha: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $sha }) { mergeQueueEntry { id } }
}`;
const REMOVAL = `query Removal($owner: String!, $repo: String!, $pr: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $pr) {
    timelineItems(last: 1, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
      nodes { ... on RemovedFromMergeQueueEvent { reason } }
    }
  } }
}`;

/** Adds a pull request to its merge queue, but only while its head is `sha`. Returns why not. */
export function enqueue(api: GitHubApi, { id, number }: PullRequest, sha: string): Promise<string | undefined> {
  const purpose = { to: `add pull request #${number} to the merge queue`, needs: 'Contents: write' };
  return api.graphql(purpose, ENQUEUE, { id, sha }).then(
    () => undefined,
    // A request whose answer was lost is refused the second time.
    onFault(async ({ answer }) => {
      const { isInMergeQueue, state } = await readPullRequest(api, number);
      return isInMergeQueue || state === 'MERGED' ? undefined : answer.message;
    }, 'refused'),
  );
}

export async function whyDequeued(api: GitHubApi, pr: number): Promise<string | undefined> {
  type Answer = { repository: { pullRequest: { timelineItems?: { nodes: { reason?: string | null }[] } } } };
  const purpose = { to: `read why pull request #${pr} left the merge queue`, needs: READ_PULLS };
  const answer = await api.query<Answer>(purpose, REMOVAL, { pr }).catch(onFault(() => undefined));
  return answer?.repository.pullRequest.timelineItems?.nodes[0]?.reason ?? undefined;
}
