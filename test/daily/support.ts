import { repository, until } from '../support/scratch.ts';

/** A project whose check fails while a file named `broken` exists. */
export function dailyProject(agent, { config = {}, files = {} } = {}) {
  const settings = { defaults: { verification: 'test ! -f broken' }, ...config };
  return repository({ 'notes.txt': 'one\n', '.roundfixrc.yml': JSON.stringify(settings), ...files }).agent(agent);
}

/** Runs a command with `--json`, and gives its document beside its exit code and stderr. */
export async function json(project, ...args) {
  const { code, stdout, stderr } = await project.roundfix(...args, '--json');
  return { code, stderr, ...(stdout && JSON.parse(stdout)) };
}

export const status = async (project) => (await json(project, 'status')).items;
export const states = async (project) => (await status(project)).map(({ state }) => state);

export function untilItem(project, test) {
  return until(async () => (await status(project)).find(test));
}

export const lastPrompt = (project, item = 'round-0') => project.read(`../prompt-${item}-1`);
export const branches = (project) => project.git('branch', '--format=%(refname:short)').split('\n');

/** Asks until it is told which store to use. */
export const ASKS_FIRST = `
if grep -q 'Use the second' "$PROMPT"; then echo redis > store.txt; echo 'It is kept in redis now.'
else echo draft > draft.txt; printf 'Two stores would do.\\n\\n1. sqlite\\n2. redis\\n\\nBLOCKED: which one?\\n'; fi`;
