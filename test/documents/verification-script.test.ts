import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseTask } from '../../src/documents/task.ts';
import { implement, projectWith } from '../support/implementing.ts';

const taskWith = (script) =>
  `---\ntype: docs\n---\n# Page\n\n## Verification\n\n\`\`\`sh\n${script}\nif true; then\n  true\nfi\n\`\`\`\n`;

test('work that fails a negated line in the middle of a script does not land', async () => {
  const files = { 'specs/demo/page.md': taskWith('test -f page.txt\n! grep -q TODO page.txt') };
  const project = projectWith({ page: {} }, { files, agent: 'echo TODO > page.txt' });
  expect((await implement(project)).code).toBe(1);
  expect(project.exists('page.txt')).toBe(false);
});

test('spec check names a line that may be a condition or a check', async () => {
  const project = projectWith({ page: {} }, { files: { 'specs/demo/page.md': taskWith('test -f a && echo ok') } });
  const { stdout } = await project.roundfix('spec', 'check', 'demo');
  expect(stdout).toContain('`test -f a` can fail without failing this script');
  expect(stdout).toContain('page.md:9');
});

test.each([
  ['! true # a comment', 1],
  ['! false', 0],
  ['! echo a | grep -q a', 1],
  ['! grep -q a <<END\na\nEND', 1],
  ['false || ! true', 1],
  ['true && ! true', 1],
  ['false && true', 1],
  ['cd nowhere && echo ok', 1],
  ['test -f nothing &&\n  grep -q a nothing', 1],
  ['test -f a.test.js && node --test a.test.js', 1],
  ['true && (exit 75)', 75],
  ['true && { false; true; }', 1],
  ['for a in true false; do\n  ! $a\ndone', 1],
  ['echo a | while read a; do ! true; true; done', 1],
  ['case a in a) ! true;; esac', 1],
  ['if false; then :; elif true; then cd nowhere && true; fi', 1],
  ['(! true; true) > /dev/null', 1],
  ['f() { ! true; true; }\nf', 1],
  ['f() { false && true; }\nif f; then exit 3; fi', 0],
  ['f() { ! true; true; }\nf || exit 3', 0],
  ['if false && true; then exit 3; fi', 0],
  ['while ! true; do exit 3; done', 0],
  ['false && true || true', 0],
  ['false && exit 3', 0],
  ['false && { echo bad; exit 3; }', 0],
  ['fail() { echo "$1"; exit 3; }\nfalse && fail bad', 0],
  ['false && found=1', 0],
  ['for a in 1; do false && continue; true; done', 0],
  ['(exit 4) && true\ntest $? = 4', 0],
  ['set +e\n! true\nset -e', 0],
  ['false && true &', 0],
  ['a=$(false && echo a; echo b)', 0],
  ['(cd . && true; true) || true', 0],
  ['for a in 1; do true || exit 3; done && echo ok', 0],
  ['[ -d nowhere ] && rm -r nowhere', 0, 'warned'],
  ['[ -n "" ] && npm test', 0, 'warned'],
  ['command -v no-such-linter && no-such-linter', 0, 'warned'],
  ['cat nothing 2>/dev/null && true', 0, 'warned'],
  ['for a in nothing; do [ -f $a ] && grep -q a $a; done', 0, 'warned'],
  ['f() { false && true; true; }\nf', 0, 'warned'],
  ['(test -f nothing; true) && echo ok', 0, 'warned'],
  ['for a in false true; do $a; done || exit 3', 0, 'warned'],
])('a script that starts with %j exits %i', (script, code, warned) => {
  const { verification, warnings } = parseTask(taskWith(script), 'a.md');
  const codes = ['sh', 'bash'].map((shell) => spawnSync(shell, ['-c', verification[0]]).status);
  expect([...codes, warnings.length]).toEqual([code, code, warned ? 1 : 0]);
});
