import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { realClient } from '../support/real-clients.ts';
import { repair } from '../support/repairing.ts';
import { BINARY, repository, until } from '../support/scratch.ts';

const PROJECT = {
  'add.js': 'module.exports = (a, b) => a - b;\n',
  'test/add.test.js':
    "require('node:test')('adds', () => require('node:assert').equal(require('../add.js')(1, 2), 3));\n",
};
const FLOUNDERING = [1, 2, 3, 4, 5, 6, 7].flatMap((n) => [
  { write: `guess${n}.js`, content: `// ${n}\n` },
  { run: 'node --test' },
]);
const FIX = { run: "echo 'module.exports = (a, b) => a + b;' > add.js" };

async function stuckClaude(config, steps) {
  const project = repository({ ...PROJECT, '.roundfixrc.yml': config });
  project.write({ '../bin/roundfix': `#!/bin/sh\nexec node '${BINARY}' "$@"\n` });
  const model = await realClient(project, 'claude', steps);
  expect((await project.roundfix('init', '--hooks', '--yes')).code).toBe(0);
  const args = ['-p', 'Make the test pass.', '--allowedTools', 'Bash,Write', '--permission-mode', 'acceptEdits'];
  const running = promisify(execFile)('claude', args, { cwd: project.dir, env: project.env });
  running.child.stdin.end();
  await running;
  return { project, model };
}

test('the real claude is given two hints, and then the repair that was asked about is approved', async () => {
  const { project, model } = await stuckClaude('repair: { mode: ask }', [...FLOUNDERING, 'I give up.', FIX, 'Fixed.']);
  const hintsSeen = model.requests
    .filter((_, index) => index % 2 === 0)
    .map((request) => request.split('different moves have ended').length - 1);
  expect(hintsSeen).toEqual([0, 0, 0, 1, 2, 2, 2, 2]);

  expect(await repair(project, '--approve')).toMatchObject({ code: 0, outcome: 'held', label: 'VERIFIED' });
  expect(project.read('add.js')).toBe(PROJECT['add.js']);
});

test('under auto-propose, a repair outlives the real claude that set it off', async () => {
  // Two clients share this model, so the stuck one's last answer may be asked for at any time.
  const either = (request) =>
    request.includes('Make the test pass.') ? 'I give up.' : request.includes('a + b') ? 'Fixed.' : FIX;
  const { project } = await stuckClaude('repair: { mode: auto-propose }', [...FLOUNDERING, either, either, either]);
  await until(() => /--apply|roundfix:/.test(project.read('.roundfix/repair-arm.log')));
  expect(project.read('.roundfix/repair-arm.log')).toContain('VERIFIED');
  expect(project.read('add.js')).toBe(PROJECT['add.js']);
});
