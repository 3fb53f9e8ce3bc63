import { assertIdentity, signsCommits } from '../git/commit-tree.ts';
import { findCommitHooks } from '../git/hooks.ts';
import type { Repository } from '../git/repository.ts';

export interface CommitRules {
  hooks: string | undefined;
  sign: boolean;
}

const rulesByRepository = new WeakMap<Repository, Promise<CommitRules>>();

/** How the user's commits are made, read once. Call it in preflight: it refuses a repository that cannot commit. */
export function commitRules(repository: Repository): Promise<CommitRules> {
  const read = async (): Promise<CommitRules> => {
    const [hooks, sign] = await Promise.all([
      findCommitHooks(repository),
      signsCommits(repository),
      assertIdentity(repository),
    ]);
    return { hooks, sign };
  };
  const rules = rulesByRepository.get(repository) ?? read();
  rulesByRepository.set(repository, rules);
  return rules;
}
