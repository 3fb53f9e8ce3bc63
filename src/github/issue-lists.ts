import { RoundfixError } from '../system/errors.ts';
import type { GitHubApi } from './api.ts';
import { type Issue, READ_ISSUES, type RestIssue, toIssue } from './issues.ts';

interface ListedIssue extends Issue {
  /** Why it was closed. */
  reason?: string;
  /** The open issues that block it, as `#7` or `owner/name#7`. */
  blockedBy: string[];
  subIssues: string[];
}

interface RestListedIssue extends RestIssue {
  state_reason?: string | null;
  sub_issues_summary?: { total: number };
  issue_dependencies_summary?: { blocked_by: number };
}

/** Open and closed issues with the label `name`, or else in the milestone of that title. */
export async function listIssues(
  api: GitHubApi,
  name: string,
): Promise<{ kind: 'label' | 'milestone'; issues: ListedIssue[] }> {
  const purpose = { to: `list the issues of ${api.repository}`, needs: READ_ISSUES };
  const list = async (filter: Record<string, string | number>): Promise<ListedIssue[]> => {
    const found = await api.list<RestListedIssue>(purpose, '/issues', undefined, { ...filter, state: 'all' });
    const issues: ListedIssue[] = [];
    for (const issue of found.filter(({ pull_request }) => !pull_request)) issues.push(await withLinks(api, issue));
    return issues;
  };
  const labelled = await list({ labels: name });
  if (labelled.length > 0) return { kind: 'label', issues: labelled };

  const milestones = await api.list<{ number: number; title: string }>(purpose, '/milestones', undefined, {
    state: 'all',
  });
  const milestone = milestones.find(({ title }) => title.toLowerCase() === name.toLowerCase());
  const planned = milestone ? await list({ milestone: String(milestone.number) }) : [];
  if (planned.length > 0) return { kind: 'milestone', issues: planned };
  throw new RoundfixError('preflight', `no issue of ${api.repository} has the label or the milestone "${name}"`, {
    hint: 'Pass --issues the name of a label, or the title of a milestone.',
  });
}

async function withLinks(api: GitHubApi, issue: RestListedIssue): Promise<ListedIssue> {
  const { number, state, state_reason, sub_issues_summary, issue_dependencies_summary } = issue;
  const purpose = { to: `read the links of issue #${number}`, needs: READ_ISSUES };
  const linked = async (route: string, count = 0): Promise<RestIssue[]> =>
    count > 0 ? api.list<RestIssue>(purpose, `/issues/${number}/${route}`) : [];
  const nameOf = (other: RestIssue): string => {
    const repository = other.html_url.split('/').slice(-4, -2).join('/');
    return `${repository.toLowerCase() === api.repository.toLowerCase() ? '' : repository}#${other.number}`;
  };
  const blockers = await linked(
    'dependencies/blocked_by',
    state === 'open' ? issue_dependencies_summary?.blocked_by : 0,
  );
  return {
    ...toIssue(issue),
    reason: state_reason ?? undefined,
    blockedBy: blockers.filter((blocker) => blocker.state === 'open').map(nameOf),
    subIssues: (await linked('sub_issues', sub_issues_summary?.total)).map(nameOf),
  };
}
