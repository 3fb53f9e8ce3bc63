import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { withRoundfixOnPath } from '../setup/terminal.ts';
import { realClient } from '../support/real-clients.ts';
import { repository } from '../support/scratch.ts';

const PROJECT = {
  '.roundfixrc.yml': 'defaults: { verification: node --test }\nhook: { judge_on_stop: true }\n',
  'add.js': 'module.exports = (a, b) => a + b;\n',
  'test/add.test.js':
    "require('node:test')('adds', () => require('node:assert').equal(require('../add.js')(1, 2), 3));\n",
};
const rewrite = (body) => ({ run: `echo 'module.exports = (a, b) => ${body};' > add.js` });

/** How often each of the model's requests holds the gate's objection. */
async function objectionsSeen(steps) {
  const project = withRoundfixOnPath(repository(PROJECT));
  const model = await realClient(project, 'claude', steps);
  await project.roundfix('init', '--hooks', '--yes');
  const args = ['-p', 'Tidy add.js.', '--allowedTools', 'Bash', '--permission-mode', 'acceptEdits'];
  const running = promisify(execFile)('claude', args, { cwd: project.dir, env: project.env });
  running.child.stdin.end();
  const { stdout } = await running;
  return { stdout, seen: model.requests.map((request) => request.includes('rejected them (still-red)')) };
}

test('the real claude is sent back to a change that broke the tests, and stops once it is mended', async () => {
  const { stdout, seen } = await objectionsSeen([rewrite('a - b'), 'Done.', rewrite('b + a'), 'Mended.']);
  expect([stdout.trim(), seen]).toEqual(['Mended.', [false, false, true, true]]);
});

test('the real claude is sent back only once', async () => {
  const { stdout, seen } = await objectionsSeen([rewrite('a - b'), 'Done.', rewrite('a * b'), 'I give up.']);
  expect([stdout.trim(), seen.length]).toEqual(['I give up.', 4]);
});
