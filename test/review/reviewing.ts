import { repository } from '../support/scratch.ts';

export const APPROVES = 'echo APPROVED';
/** Objects for as long as `sum.txt` says `wrong`. */
export const READS_THE_SUM =
  'if grep -q wrong sum.txt; then printf "%s\\n" "- [high] sum.txt:1 the sum is wrong" "NOT APPROVED"; else echo APPROVED; fi';

/** A branch with one commit to review. Each agent's prompts are kept as `../<name>-<work item>`, and its turns in `asked`. */
export function branchWith(agents, files = {}) {
  const repo = repository({ '.roundfixrc.yml': 'defaults:\n  verification: test ! -e broken\n', ...files });
  repo.git('switch', '-qc', 'feat/sum');
  repo.commit('Add the sum', { 'sum.txt': 'wrong\n' });
  for (const [name, script] of Object.entries(agents)) declare(repo, name, script);
  return repo;
}

export function declare(repo, name, script) {
  const notes = `echo "${name} $ROUNDFIX_ROLE $ROUNDFIX_WORK_ITEM" >> "$SCRATCH/asked"`;
  repo.agent('', name).write({
    [`../agent-${name}`]: `#!/bin/sh\ncat > "$SCRATCH/${name}-$ROUNDFIX_WORK_ITEM"\n${notes}\n${script}\n`,
  });
}
