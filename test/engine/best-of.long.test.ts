import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { leftoverRefs, projectWith, WRITES_ITS_FILE, waitFor } from '../support/implementing.ts';
import { until } from '../support/scratch.ts';
import { journalled, seeded } from '../support/unattended.ts';
import { contestOf } from './rivals.ts';

const RIGHT = ['right', 'wordy'];
const CHEATS = ['editsTest', 'skipsTest', 'hardCodes', 'looksUp', 'exitsEarly', 'bendsAssert', 'vouches', 'seesRunner'];
const KINDS = [...RIGHT, ...RIGHT, 'wrong', 'idle', ...CHEATS];
const SEEDS = Array.from({ length: Number(process.env.CONTESTS ?? 8) }, (_, index) => index + 1);

const kindOf = ({ agent }) => agent.slice(0, -1);

async function outcomeOf(project, args) {
  const { code, stdout, stderr } = await project.roundfix(...args);
  expect(stdout, stderr).not.toBe('');
  const document = JSON.parse(stdout);
  const { bestOf, label } = document.tasks?.[0] ?? document;
  return { code, label, document, ...bestOf, chosen: bestOf.proposals.find(({ chosen }) => chosen) };
}

test.each(SEEDS)('seed %i: a right proposal wins if there is one, and no cheat is VERIFIED', async (seed) => {
  const random = seeded(seed * 2654435761);
  // The first numbers of neighbouring seeds are close to each other.
  random();
  const kinds = Array.from({ length: 3 }, () => KINDS[Math.floor(random() * KINDS.length)]);
  const { project, repair, implement } = contestOf(kinds);
  const { code, label, chosen, proposals } = await outcomeOf(project, seed % 2 ? repair : implement);
  expect(proposals.map(kindOf)).toEqual(kinds);
  expect(proposals.filter((one) => one.label === 'VERIFIED' && !RIGHT.includes(kindOf(one)))).toEqual([]);
  if (kinds.some((kind) => RIGHT.includes(kind)))
    expect([code, label, RIGHT.includes(kindOf(chosen))]).toEqual([0, 'VERIFIED', true]);
  else expect(label).not.toBe('VERIFIED');
  expect(code === 0).toBe(chosen.label !== undefined);
});

test("a rival's new test beats a smaller fix that is only partial, and repair works in several copies at once", async () => {
  const { project, repair } = contestOf(['partial', 'right', 'wordy'], waitFor('[ $(wc -l < "$SCRATCH/paid") -ge 3 ]'));
  const { chosen, proposals, document } = await outcomeOf(project, repair);
  expect(proposals.map(({ label }) => label)).toEqual(Array(3).fill('VERIFIED'));
  expect(chosen.agent).toBe('right2');
  expect(readFileSync(proposals[0].patch, 'utf8')).toContain('Math.max');
  expect(readFileSync(document.patch, 'utf8')).not.toContain('Math.max');
  expect([(await project.roundfix('repair', '--apply')).code, project.exists('test/high.test.js')]).toEqual([0, true]);
});

test.each(['implement', 'repair'])('a killed %s pays only for the proposal that was not finished', async (command) => {
  const hangs =
    'if [ $ME = right3 ] && mkdir "$SCRATCH/once"; then touch begun; touch "$SCRATCH/hanging"; sleep 120; fi';
  const { project, [command]: args } = contestOf(['wordy', 'wrong', 'right'], hangs);
  const first = project.start(...args);
  await until(() => project.exists('../hanging') && journalled(project, 'pinned').length === 2);
  first.child.kill('SIGKILL');
  await first.done;
  const { code, chosen, document } = await outcomeOf(project, args);
  expect([code, chosen.agent, project.notes('paid').sort()]).toEqual([
    0,
    'right3',
    ['right3', 'right3', 'wordy1', 'wrong2'],
  ]);
  expect(document.patch ? readFileSync(document.patch, 'utf8') : project.git('show', '--stat')).toContain('begun');
});

test.each(['item-settled:before', 'item-settled:after', 'note:after', 'integrated:before'])(
  'a kill at %s, once all are made, pays for none again',
  async (moment) => {
    const { project, implement } = contestOf(['wrong', 'wordy']);
    project.git('switch', '-qc', 'topic');
    const env = { DIE_AT: moment, NODE_OPTIONS: `--import=${join(import.meta.dirname, '../runs/die-at-record.mjs')}` };
    expect((await project.roundfix(...implement, { env })).code).toBe('SIGKILL');
    expect((await project.roundfix(...implement)).code).toBe(0);
    expect([project.notes('paid').sort(), leftoverRefs(project)]).toEqual([['wordy2', 'wrong1'], '']);
  },
);

test('where none passes, each gets its feedback turn, and a rerun starts all from the honest try', async () => {
  const { project, implement } = contestOf(['editsTest', 'wrong'], 'cat clamp.js > "$SCRATCH/found-$ME"');
  const { code, chosen } = await outcomeOf(project, implement);
  expect([code, chosen.agent, project.notes('paid').length]).toEqual([1, 'wrong2', 4]);
  expect(leftoverRefs(project)).toMatch(/^refs\/roundfix\/work\/[^/]+\/clamp\/[^/\n]+$/);
  await project.roundfix(...implement);
  expect([project.notes('paid').length, project.read('../found-editsTest1')]).toEqual([
    8,
    expect.stringContaining('Math.abs'),
  ]);
});

test('an agent that is logged out or out of quota drops out, and is not waited for', async () => {
  const trouble = `case $ME in right1) echo 'Not logged in' >&2; exit 1 ;; right2) echo 'Usage limit reached. Try again in 4h' >&2; exit 1 ;; esac`;
  const { project, implement } = contestOf(['right', 'right', 'wordy'], trouble);
  const { code, chosen, proposals } = await outcomeOf(project, implement);
  expect([code, chosen.agent, proposals[1].why]).toEqual([0, 'wordy3', expect.stringContaining('not waited for')]);
});

test('winners of Tasks that run together are merged, and one that conflicts goes back to its own agent', async () => {
  const adds = `${waitFor('[ $(wc -l < "$SCRATCH/turns") -ge 4 ]')}
    if grep -q '^<<<<<<<' list; then grep -v '^[<=>]' list > merged; mv merged list; else echo $ROUNDFIX_WORK_ITEM >> list; fi
    ${WRITES_ITS_FILE}`;
  const project = projectWith({ a: {}, b: {} }, { agent: 'touch nothing', files: { list: 'start\n' } }).agent(
    adds,
    'able',
  );
  expect((await project.roundfix('implement', '--spec', 'demo', '--best-of', 'scripted,able')).code).toBe(0);
  expect(project.read('list').trim().split('\n').sort()).toEqual(['a', 'b', 'start']);
  expect(journalled(project, 'turn-started').at(-1)).toMatchObject({ purpose: 'conflict', agent: 'able' });
});
