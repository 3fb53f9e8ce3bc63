import type { Config } from '../config/schema.ts';
import { RoundfixError } from '../system/errors.ts';
import type { GitHubApi } from './api.ts';
import type { BranchRules, MergeMethod } from './branch-rules.ts';
import { hasFault } from './failure.ts';
import { readPullRequestLink } from './pull-requests.ts';

type MergeResult =
  | { kind: 'merged'; commit: string }
  | { kind: 'head-moved' }
  /** A conflict, a missing approval or a required check, say. */
  | { kind: 'refused'; why: string };

const METHODS = `query MergeMethods($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) { squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed }
}`;

/** The configured method, or for `auto` the first that both the repository and the branch's rules allow. */
export async function chooseMergeMethod(api: GitHubApi, rules: BranchRules, config: Config): Promise<MergeMethod> {
  const settings = await readMergeSettings(api);
  const allowed = rules.methods.filter((method) => settings[method]);
  const wanted = config.delivery.merge_method;
  const method = allowed.find((one) => wanted === 'auto' || one === wanted);
  if (method) return method;
  if (allowed.length === 0) {
    throw new RoundfixError('preflight', `the settings and rules of ${api.repository} together allow no merge method`, {
      hint: 'Allow one on GitHub, or pass --no-merge.',
    });
  }
  throw new RoundfixError('preflight', `delivery.merge_method is ${wanted}, which ${api.repository} does not allow`, {
    hint: `Set it to ${allowed.join(', ')} or auto.`,
  });
}

/** REST leaves these settings out for a token that is no admin's, and GraphQL is asked then. */
async function readMergeSettings(api: GitHubApi): Promise<Record<MergeMethod, boolean | undefined>> {
  type Rest = Partial<Record<'allow_squash_merge' | 'allow_merge_commit' | 'allow_rebase_merge', boolean>>;
  type Answer = { repository: Record<'squashMergeAllowed' | 'mergeCommitAllowed' | 'rebaseMergeAllowed', boolean> };
  const purpose = { to: `read the merge settings of ${api.repository}`, needs: 'Metadata: read' };
  const rest = await api.get<Rest>(purpose, '');
  if (typeof rest.allow_squash_merge === 'boolean')
    return { squash: rest.allow_squash_merge, merge: rest.allow_merge_commit, rebase: rest.allow_rebase_merge };
  const { repository } = await api.query<Answer>(purpose, METHODS);
  const { squashMergeAllowed: squash, mergeCommitAllowed: merge, rebaseMergeAllowed: rebase } = repository;
  return { squash, merge, rebase };
}

/** Merges a pull request, but only while its head is `sha`. One that was already merged at that head is `merged`. */
export async function mergePullRequest(
  api: GitHubApi,
  number: number,
  { sha, method, title, message }: { sha: string; method: MergeMethod; title?: string; message?: string },
): Promise<MergeResult> {
  const purpose = { to: `merge pull request #${number}`, needs: 'Contents: write' };
  const findResult = async (): Promise<{ sha: string } | undefined> => {
    const { headSha, mergeCommit } = await readPullRequestLink(api, purpose, number);
    return mergeCommit && headSha === sha ? { sha: mergeCommit } : undefined;
  };
  const body = { sha, merge_method: method, commit_title: title, commit_message: message };
  try {
    const merged = await api.write({ ...purpose, method: 'PUT', path: `/pulls/${number}/merge`, body, findResult });
    return { kind: 'merged', commit: merged.sha };
  } catch (error) {
    if (!hasFault(error, 'refused')) throw error;
    if (error.answer.status === 409) return { kind: 'head-moved' };
    const earlier = await findResult();
    return earlier ? { kind: 'merged', commit: earlier.sha } : { kind: 'refused', why: error.answer.message };
  }
}
