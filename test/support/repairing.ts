import { repository, Scratch } from './scratch.ts';

/** A project whose check is red until `add.js` adds. Each run of the check is noted in `checks`. */
export const BROKEN = {
  'add.js': 'module.exports = (a, b) => a - b;\n',
  'test/check.sh': `echo run >> "$SCRATCH/checks"\ngrep -q 'a + b' add.js\n`,
  '.roundfixrc.yml': 'repair:\n  check: sh test/check.sh\n',
};

export const FIX = "echo 'module.exports = (a, b) => a + b;' > add.js";

export const broken = (script = FIX, files = {}) => repository({ ...BROKEN, ...files }).agent(script);

export const brokenWithoutGit = (script = FIX, files = {}) =>
  new Scratch().write({ ...BROKEN, ...files }).agent(script);

/** Runs `repair --json`, and gives its document with the exit code and stderr. */
export async function repair(project, ...args) {
  const { code, stdout, stderr } = await project.roundfix('repair', '--json', ...args);
  return { code, stderr, ...(stdout === '' ? {} : JSON.parse(stdout)) };
}

/** Every name, mode and byte of the user's files, and what git says of them. */
export function fingerprint(project) {
  const files = 'find . \\( -name .git -o -name .roundfix \\) -prune -o';
  const state = project.exists('.git') ? 'git status --porcelain; git for-each-ref; git stash list' : ':';
  return project.sh(`${files} -type f -exec cksum {} + | sort; ${files} -perm -100 -print | sort; ${state}`);
}

export function journalOf(project, run) {
  const lines = project.read(`.roundfix/runs/${run}/journal.jsonl`).trimEnd().split('\n');
  return lines.map((line) => JSON.parse(line));
}
