import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findLastGreen, minimize } from '../../src/workflows/repair/bisect/search.ts';
import { fingerprint, repair } from '../support/repairing.ts';
import { repository } from '../support/scratch.ts';

const source = (lines) => Array.from({ length: 12 }, (_, at) => `${lines[at] ?? `keep ${at}`}\n`).join('');
const changedLines = (patch) => readFileSync(patch, 'utf8').match(/^[+-][^+-].*/gm);

function project() {
  return repository({
    'lib.txt': source({ 5: 'right' }),
    'test/first.sh': 'grep -qx right lib.txt\n',
    '.roundfixrc.yml': 'repair:\n  check: for t in test/*.sh; do sh -e $t || exit 1; done\n',
  });
}

test('holds the reversal of the one hunk that broke the check, with no agent', async () => {
  const repo = project().commit('docs', { 'README.md': 'hi\n' });
  repo.commit('tidy up', { 'lib.txt': source({ 1: 'nicer', 5: 'wrong', 9: 'better' }), 'other.txt': 'x\n' });
  repo.commit('more', { 'more.txt': 'x\n' }).write({ 'scratch.txt': 'uncommitted\n' });
  const before = fingerprint(repo);
  const { code, stdout, stderr } = await repo.roundfix('repair', '--bisect');
  expect(code).toBe(0);
  expect(stdout).toContain('HELD, VERIFIED');
  expect(stdout).toContain('This is a revert, not a fix: it undoes 1 of the 6 source hunks');
  expect(stdout).toContain(`broken by: ${repo.git('rev-parse', '--short=7', 'HEAD~1')} "tidy up", in lib.txt`);
  expect(stderr).toContain('bisect 1/60');
  expect(fingerprint(repo)).toBe(before);
  await repo.roundfix('repair', '--apply');
  expect(repo.read('lib.txt')).toBe(source({ 1: 'nicer', 5: 'right', 9: 'better' }));
});

test('keeps a feature and its test that came with the break', async () => {
  const repo = project().commit('feature', {
    'lib.txt': source({ 1: 'feature', 5: 'wrong' }),
    'test/second.sh': 'grep -qx feature lib.txt\n',
  });
  expect(changedLines((await repair(repo, '--bisect')).patch)).toEqual(['-wrong', '+right']);
});

test('finds a break that is older than the test which shows it', async () => {
  const repo = project().commit('break', { 'lib.txt': source({ 2: 'broken', 5: 'right' }) });
  repo.commit('test it', { 'test/second.sh': "grep -qx 'keep 2' lib.txt\n" });
  expect(await repair(repo, '--bisect')).toMatchObject({ label: 'VERIFIED', reverts: { subject: 'break' } });
});

test('blames uncommitted edits, and with --agent gives them as a hint', async () => {
  const repo = project().write({ 'lib.txt': source({ 1: 'nicer', 5: 'wrong' }) });
  repo.agent('echo right >> lib.txt');
  const result = await repair(repo, '--bisect', '--agent', 'scripted');
  expect(changedLines(result.patch)).toEqual(['+right']);
  expect(repo.read('../prompt-repair-1')).toMatch(/^-right\n\+wrong$/m);
  expect(repo.read('../prompt-repair-1')).not.toMatch(/\+nicer|@@ -\d/);
  expect((await repo.roundfix('repair', '--bisect')).stdout).toContain('broken by: your uncommitted edits');
  expect(repo.notes('turns')).toHaveLength(1);
});

test('fails plainly when no commit is green, or the check runs are used up', async () => {
  const repo = project();
  for (const name of ['a', 'b', 'c']) repo.commit(name, { [name]: 'x', 'lib.txt': source({}) });
  expect(await repair(repo, '--bisect', '--cmd', 'false')).toMatchObject({ code: 2, reason: 'no-green-commit' });
  const counted = ['--cmd', 'echo x >> "$SCRATCH/runs"; false'];
  expect(await repair(repo, '--bisect', '--max-checks', '2', ...counted)).toMatchObject({ reason: 'bisect-limit' });
  expect(repo.notes('runs')).toHaveLength(4);
});

test('the searches find the boundary, and exactly the members that are needed', async () => {
  const boundary = fc.asyncProperty(fc.integer({ min: 1, max: 300 }), fc.nat(300), async (green, older) => {
    expect(await findLastGreen(green + older + 1, async (at) => at >= green)).toBe(green);
  });
  const all = Array.from({ length: 40 }, (_, at) => at);
  const members = fc.asyncProperty(fc.subarray(all, { minLength: 1, maxLength: 4 }), async (needed) => {
    const found = await minimize(all, async (set) => needed.every((member) => set.includes(member)));
    expect(found).toEqual({ set: needed, minimal: true });
  });
  for (const property of [boundary, members]) await fc.assert(property, { seed: 1 });
});
