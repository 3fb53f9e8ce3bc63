// Runs one job, the example Spec and a repair in a scratch repository, with a HOME of its own. It needs no account and no network.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'roundfix-demo-')));
const [project, home] = [join(scratch, 'tiny-blog'), join(scratch, 'home')];
const { PATH, TERM, LANG, NO_COLOR, CI } = process.env;
const programs = {
  DEMO_NODE: process.execPath,
  DEMO_CLI: here('../../dist/roundfix.js'),
  DEMO_AGENT: here('replay.sh'),
};
const env = { PATH, TERM, LANG, NO_COLOR, CI, HOME: home, GIT_PAGER: 'cat', ...programs };

function run(program, args, expected = 0) {
  const { status, error } = spawnSync(program, args, { cwd: project, env, stdio: 'inherit' });
  if (status === expected) return;
  console.error(`The demo stopped: ${error?.message ?? `${program} exited ${status}`}`);
  process.exit(1);
}

/** Shows a command line, and runs it as if it had been typed. */
function type(command, exitCode = 0) {
  console.log(`\n$ ${command}`);
  run('sh', ['-c', `roundfix() { "$DEMO_NODE" "$DEMO_CLI" "$@"; }; ${command}`], exitCode);
}

function commit(message) {
  run('git', ['add', '--all']);
  run('git', ['commit', '--quiet', '--message', message]);
}

cpSync(here('project'), project, { recursive: true });
cpSync(here('../post-previews'), join(project, 'specs/post-previews'), { recursive: true });
mkdirSync(home);
writeFileSync(join(home, '.gitconfig'), '[user]\nname = Demo\nemail = demo@example.com\n');
writeFileSync(join(home, '.npmrc'), 'update-notifier=false\n');
writeFileSync(
  join(project, '.roundfixrc.yml'),
  `agents:\n  replay:\n    command: 'sh "$DEMO_AGENT"'\nnotify:\n  enabled: false\n`,
);
run('git', ['init', '--quiet', '--initial-branch=main']);
commit('Start the blog');

console.log(`No model runs in this demo: the agent "replay" is a script that replays recorded edits.
All else is the real product. First comes one small job, whose agent has a question.`);
const ASKS_A_QUESTION = 3;
type('roundfix do "Count the words of a post" --agent replay', ASKS_A_QUESTION);
type('roundfix status');
const { items } = JSON.parse(
  execFileSync(process.execPath, [programs.DEMO_CLI, 'status', '--json'], { cwd: project, env }),
);
type(`roundfix answer ${items[0].id} "Leave numbers out"`);
type('roundfix status');

console.log('\nLarger work is a Spec. The first edit for task_02 is wrong, so watch for its feedback turn.');
type('roundfix implement --spec post-previews --agent replay');
type(`git log --format='%h %s%n  %(trailers:key=Roundfix-Verdict,separator=)' main..`);

cpSync(here('slip'), project, { recursive: true });
commit('Tidy the text helpers');
writeFileSync(join(project, 'README.md'), '# Tiny blog\n');
commit('Add a README');

console.log(`\nTwo commits later the tests are red: one edit of a tidy-up was a mistake.
Roundfix finds that edit with no agent at all, and keeps the others.`);
type('roundfix repair --bisect');
type('roundfix repair --apply');

console.log(`\nThe repository is left in ${project} for you to look at.`);
