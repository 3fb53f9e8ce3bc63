import { withoutForgeCommands } from '../../agents/own-words.ts';
import { listOfIssues } from '../../documents/task-lists/github-issues.ts';
import type { Repository } from '../../git/repository.ts';
import { connectGitHub } from '../../github/connect.ts';
import { listIssues } from '../../github/issue-lists.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { ListSource } from './import-source.ts';

/** The issues that have this label or, failing that, this milestone. */
export async function readIssueSource(
  name: string,
  repository: Repository,
  invocation: Invocation,
): Promise<ListSource> {
  const { api } = await connectGitHub(repository, invocation);
  const { kind, issues } = await listIssues(api, name);
  // A title becomes a commit's subject, and anyone may have written it.
  const titled = issues.map((issue) => ({ ...issue, title: withoutForgeCommands(issue.title) }));
  const path = `${api.repository} ${kind} "${name}"`;
  return { list: listOfIssues(name, titled), path, inside: false, name, warnings: [] };
}
