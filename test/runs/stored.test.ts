import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseCutoff } from '../../src/workflows/runs/window.ts';
import { implement, projectWith } from '../support/implementing.ts';
import { repository } from '../support/scratch.ts';
import { expectRefusal, journalOf, json, jsonLines, storeRun } from './support.ts';

const note = (text) => ({ type: 'note', text });
const daysAgo = (days) => Date.now() - days * 86_400_000;

test('runs list shows active Runs by default, newest first, and says what it hides', async () => {
  const project = repository();
  const old = storeRun(project, '2026-03-01T10:00:00Z', [], { minutes: 72 });
  const recent = storeRun(project, '2026-03-02T10:00:00Z', [], { outcome: 'Fetched', target: 'pr:7', minutes: 42 });
  const list = (...args) => project.roundfix('runs', 'list', ...args);

  expect(await list()).toEqual({
    code: 0,
    stdout: 'No Runs found.\n',
    stderr: expect.stringMatching(
      `^\\(2 terminal Run\\(s\\) hidden; use --state all\\)\nNo Run is active.*\n  ${recent} .*\n  ${old} .*\nnext: .roundfix status`,
    ),
  });
  expect((await list('--state', 'all')).stdout).toBe(
    `${recent}  Fetched  implement  pr:7  -  2026-03-02T10:00:00Z  42m  -\n${old}  Clean  implement  spec:demo  -  2026-03-01T10:00:00Z  1h12m  -\n`,
  );
  expect((await list('--state', 'terminal', '--limit', '1')).stderr).toBe('(1 older Run(s) hidden; use --limit 0)\n');
});

test('runs list opens only the newest Runs, and those that may be live', async () => {
  const project = repository();
  const [oldest, , newest] = [1, 2, 3].map((day) => storeRun(project, `2026-03-0${day}T10:00:00Z`));
  project.write({ [journalOf(oldest)]: 'damaged\n' });
  expect(await project.roundfix('runs', 'list', '--state', 'all', '--limit', '1')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(newest),
    stderr: '(2 older Run(s) hidden; use --limit 0)\n',
  });
  expect(await project.roundfix('runs', 'list', '--state', 'all')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${oldest}/journal.jsonl:1: this journal does not begin with the start of a Run`),
  });
});

test('a cost that was reported is shown, though its tokens were only estimated', async () => {
  const project = repository();
  const turn = { item: 'a', attempt: 1, agent: 'mine' };
  const usage = { basis: 'unreported', tokens: 900, estimated: true, costUsd: 0.25 };
  const events = [
    { type: 'item-started', item: 'a', title: 'Build a', batch: 1, kind: 'task' },
    { type: 'turn-started', ...turn, purpose: 'work' },
    { type: 'turn-ended', ...turn, ending: 'finished', answer: '', usage },
    { type: 'item-settled', item: 'a', status: 'failed' },
  ];
  storeRun(project, 0, events, { outcome: 'Unresolved' });
  const cost = { tokens: null, costUsd: 0.25 };
  expect((await json(project, 'runs', 'show', 'last')).total).toMatchObject(cost);
  expect((await json(project, 'status')).items).toMatchObject([{ cost }]);
});

test('a bad id, filter or selector is exit 2', async () => {
  const project = repository();
  const id = storeRun(project, 0);
  const refusals = [
    [['events', 'run_20260101T000000Z_0000000000000000'], /unknown Run/],
    [['events', id, '--filter', 'outcome,nope'], /unknown filter "nope"/],
    [['attach', '../../etc'], /unknown Run/],
    [['runs'], /only be picked on a terminal/],
    [['runs', 'lst'], /unknown command "runs lst"/],
    [['runs', '--run', 'k3x9ab'], /unknown Run/],
    [['stop', id], /already reached Clean/],
    [['stop', '--spec', 'demo'], /no Active Run on spec:demo/],
  ];
  for (const [args, message] of refusals) expectRefusal(await project.roundfix(...args), message);
});

describe('a journal', () => {
  test('of a newer format is refused by name, and left alone', async () => {
    const project = repository();
    const id = storeRun(project, 0);
    const newer = project.read(journalOf(id)).replaceAll('"v":1', '"v":2');
    project.write({ [journalOf(id)]: newer });
    for (const args of [
      ['events', id],
      ['migrate', '--check'],
      ['storage', 'verify'],
    ]) {
      expectRefusal(await project.roundfix(...args), `${id}/journal.jsonl: .*format version 2`);
    }
    expect(await project.roundfix('runs', 'list')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('version 2'),
    });
    await project.roundfix('gc');
    expect(project.read(journalOf(id))).toBe(newer);
  });

  test('that was edited is named with its first bad line; a torn end is no damage', async () => {
    const project = repository();
    const [torn, edited, cut] = [1, 2, 3].map((day) => storeRun(project, daysAgo(day), [note('one'), note('two')]));
    const rewrite = (id, edit) => project.write({ [journalOf(id)]: edit(project.read(journalOf(id))) });
    rewrite(torn, (text) => text.slice(0, -20));
    expect((await project.roundfix('storage', 'verify')).code).toBe(0);
    expect(jsonLines((await project.roundfix('events', torn, '--follow')).stdout)).toMatchObject([
      { outcome: 'Failed', reason: 'its owner died' },
    ]);

    rewrite(edited, (text) => text.replace('two', 'owt'));
    rewrite(cut, (text) => text.split('\n').toSpliced(1, 1).join('\n'));
    const { code, stdout } = await project.roundfix('storage', 'verify');
    expect(code).toBe(1);
    expect(stdout).toContain(`${edited}/journal.jsonl:3: first bad line: it does not match its hash`);
    expect(stdout).toContain(`${cut}/journal.jsonl:2: first bad line: record 3 stands where record 2 should`);
  });

  test("of the Delivery Queue, or of a pull request's findings, is verified too", async () => {
    const project = repository();
    const journal = project.read(journalOf(storeRun(project, 0, [note('one')]))).replace('"one"', '"eno"');
    project.write({ '.roundfix/deliver/journal.jsonl': journal, '.roundfix/feedback/pr-7.jsonl': journal });
    const { code, stdout } = await project.roundfix('storage', 'verify');
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/^.*deliver\/journal.jsonl:2: first bad line.*\n.*feedback\/pr-7.jsonl:2: first bad line/),
    ]);
  });
});

test('gc removes what it previews: payloads first, then expired Runs and orphans', async () => {
  const project = repository();
  const [expired, recent] = [15, 1].map((days) => storeRun(project, daysAgo(days)));
  const payloads = `.roundfix/runs/${recent}/agent.jsonl`;
  project.write({ [payloads]: 'raw\n', '.roundfix/runs/stray/x': 'x', '.roundfix/reviews/pr-1/round.md': 'kept' });

  const preview = await json(project, 'gc', '--dry-run');
  expect(preview.removals.map(({ kind }) => kind)).toEqual(['payloads', 'run', 'orphan']);
  expect(project.exists(payloads)).toBe(true);
  const { stdout } = await project.roundfix('gc');
  expect(stdout).toMatch(
    /^GC complete\n {2}Journal Retention: 336h\n {2}Cutoff: \S+\n {2}Runs pruned: 1\n {2}Journal rows removed: 2\n/,
  );
  expect(stdout).toContain(
    `Artifact bytes reclaimed: ${preview.totals.artifactBytes}\n  Orphan artifact dirs removed: 1\n`,
  );
  expect(project.sh('find .roundfix/r* -type f | sort')).toBe(`.roundfix/reviews/pr-1/round.md\n${journalOf(recent)}`);
  expect(project.exists(journalOf(expired))).toBe(false);
});

describe('the Run Window', () => {
  test('is set once, shown, obeyed and cleared', async () => {
    const project = projectWith({ one: {} });
    const window = async (...args) => (await project.roundfix('window', ...args)).stdout;
    expect(await window('set', '2999-01-02T03:04')).toBe(
      `Run Window set for ${project.dir}.\nCutoff: 2999-01-02 03:04 UTC\n`,
    );
    expect(await window('set', '07:00')).toContain('unchanged without --force.\nCutoff: 2999-01-02 03:04 UTC');

    project.write({ '.roundfix/window.json': project.read('.roundfix/window.json').replace('2999', '2001') });
    expectRefusal(await implement(project), /the Run Window closed at 2001-01-02 03:04 UTC/);
    expect(await window('show')).toContain('Remaining: 0s\nThe window is closed');
    expect(await window('clear')).toBe(`Run Window cleared for ${project.dir}.\n`);
  });

  test('takes a bare time as its next occurrence, and refuses what is past or no time', () => {
    const now = new Date(2026, 11, 31, 22, 0);
    expect(parseCutoff('23:30', now)).toEqual(new Date(2026, 11, 31, 23, 30));
    expect(parseCutoff('7:00', now)).toEqual(new Date(2027, 0, 1, 7, 0));
    for (const bad of ['', '24:00', '7pm', '2027-02-30T10:00', '2027-13-01T10:00', '2026-12-31T21:59']) {
      expect(() => parseCutoff(bad, now), bad).toThrow(/is not a (time|date)|in the past/);
    }
  });

  test('reads any text as a moment to come, or refuses it', () => {
    const now = new Date(2026, 11, 31, 22, 0);
    const written = fc.oneof(fc.string(), fc.stringMatching(/^(\d{4}-[01]\d-[0-3]\d[T ])?[0-2]?\d:\d\d$/));
    const property = fc.property(written, (text) => {
      try {
        return parseCutoff(text, now) > now;
      } catch (error) {
        return error.kind === 'usage';
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
