import { currentBranch } from '../git/branches.ts';
import { assertIdentity, signsCommits } from '../git/commit-tree.ts';
import { findCommitHooks } from '../git/hooks.ts';
import type { Repository } from '../git/repository.ts';
import { ticketIn } from './naming.ts';
import type { Run } from './run.ts';

interface CommitRules {
  hooks: string | undefined;
  sign: boolean;
  /** The branch that the checkout was on. */
  from: string | undefined;
}

const rulesByRepository = new WeakMap<Repository, Promise<CommitRules>>();

/** How the user's commits are made, read once. Call it in preflight: it refuses a repository that cannot commit. */
export function commitRules(repository: Repository): Promise<CommitRules> {
  const read = async (): Promise<CommitRules> => {
    const [hooks, sign, from] = await Promise.all([
      findCommitHooks(repository),
      signsCommits(repository),
      currentBranch(repository),
      assertIdentity(repository),
    ]);
    return { hooks, sign, from };
  };
  const rules = rulesByRepository.get(repository) ?? read();
  rulesByRepository.set(repository, rules);
  return rules;
}

/** The ticket in the name of the branch that the Run lands on, or else of the one that it was started from. */
export async function ticketOf({ project, setup }: Run): Promise<string | undefined> {
  if (setup.ticket !== undefined) return setup.ticket || undefined;
  return ticketIn(setup.branch, (await commitRules(project.repository)).from);
}
