import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';

const TASK = 'specs/demo/a.md';

/** The Task with `prose` under its title and `word` in its command, each in the encoding given. */
function taskWith(prose, word) {
  const parts = ['---\ntype: docs\nstatus: pending\n---\n\n# A\n\n', prose, '\n\n## Verification\n\n- `grep -q ', word];
  return Buffer.concat([...parts, ' a.txt`\n'].map((part) => Buffer.from(part)));
}

test('bytes that are not UTF-8 are named, garble no command, and outlast the change of status', async () => {
  const task = taskWith(Buffer.from('Né à Nîmes, né à Nômes.', 'latin1'), 'señor');
  const project = projectWith({ a: {} }, { files: { [TASK]: task }, agent: 'echo señor > a.txt' });
  const { code, stderr } = await implement(project);
  expect(code).toBe(0);
  expect(stderr).toContain(`${TASK}:8: the word "N\ufffd" holds a byte that is not UTF-8, as do 5 more`);
  expect(readFileSync(project.path(TASK), 'latin1')).toBe(task.toString('latin1').replace('pending', 'completed'));
});

test('a command that holds such a byte is refused before any agent starts', async () => {
  const project = projectWith({ a: {} }, { files: { [TASK]: taskWith('Greet.', Buffer.from('señor', 'latin1')) } });
  const { code, stderr } = await implement(project);
  expect([code, project.notes('turns')]).toEqual([2, []]);
  expect(stderr).toContain(`${TASK}:12: this command holds a byte that is not UTF-8`);
});

test("a check that dies of a signal is reported with a shell's code for that signal", async () => {
  const { code, stdout } = await implement(projectWith({ a: { verify: 'kill -ALRM $$' } }));
  expect(code).toBe(1);
  expect(stdout).toContain('exited 142');
});
