import { expect, test } from 'vitest';
import { implement, projectWith, waitFor } from '../support/implementing.ts';
import { finishedSpec, gatedSpec, PRD, qaReport } from '../support/qa-files.ts';
import { repository, until } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

const DONE = { a: { status: 'completed' } };
const OVERRIDE = ['--qa-override', '--approval', 'a meeting', '--reason', 'time'];
const refused = (message) => ({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
const changes = (project) => project.git('status', '--porcelain', '--ignored');

test.each([
  [
    'an unfinished Task',
    gatedSpec(),
    OVERRIDE,
    'Task "build" is "pending"; archive requires every Task to be "completed"',
  ],
  ['a needless override', finishedSpec(), OVERRIDE, 'can be archived as it is'],
  ['half an override', finishedSpec(null), OVERRIDE.slice(0, 3), 'go together'],
  ['no graph', { 'specs/demo/_prd.md': PRD }, OVERRIDE, 'graph is missing'],
  ['a taken destination', { ...finishedSpec(), 'specs/_archived/demo/x': '' }, [], 'already exists'],
  [
    'a dead link',
    { ...finishedSpec(), 'specs/demo/n.md': '[x](../../gone.md)' },
    [],
    '../../gone.md in specs/demo/n.md',
  ],
  ['code that reads the Spec', { ...finishedSpec(), 'a.js': '\nread("specs/demo/x")' }, [], 'a.js:2'],
  ['nothing to undo', finishedSpec(), ['--undo'], 'is not archived'],
  ['an unknown slug', specFiles(DONE, { slug: 'demo-2' }), [], 'Name one of these: demo-2'],
])('archive refuses %s, and changes nothing', async (_, files, flags, message) => {
  const project = repository(files);
  expect(await project.roundfix('archive', 'demo', ...flags)).toEqual(refused(message));
  expect(changes(project)).toBe('');
});

test.each([
  ['declined QA', specFiles(DONE, { manifest: 'qa: declined\nqa_reason: only prose changes\n' }), 'specs/_archived'],
  ['no gate, beside code that names another Spec', { ...specFiles(DONE), 'a.js': '"specs/demo-2"' }, 'specs/_archived'],
  ['Specs under docs', specFiles(DONE, { root: 'docs/specs' }), 'docs/history/specs'],
  [
    'an older archive',
    { ...specFiles(DONE, { root: 'docs/specs' }), 'docs/specs/_archived/old/_prd.md': '' },
    'docs/specs/_archived',
  ],
])('with %s it needs no report', async (_, files, archive) => {
  const project = repository(files);
  expect((await project.roundfix('archive', 'demo', '--dry-run')).stdout).toBe(
    `would archive demo -> ${archive}/demo\n`,
  );
  expect(changes(project)).toBe('');
  expect((await project.roundfix('archive', 'demo')).stdout).toBe(`archived demo -> ${archive}/demo\n`);
  expect(await project.roundfix('archive', 'demo')).toEqual(refused('already archived'));
});

test.each([
  [null, 'qa_override_qa_outcome: missing\nqa_override_revision'],
  [qaReport('maybe'), 'qa/qa-report-2026-01-02.md:2: verdict'],
])('an override says what became of QA, even with no PRD', async (report, stamp) => {
  const project = repository({ ...finishedSpec(report), 'specs/demo/_prd.md': null });
  expect((await project.roundfix('archive', 'demo', ...OVERRIDE)).code).toBe(0);
  expect(project.read('specs/_archived/demo/_prd.md')).toContain(stamp);
  expect(project.read('specs/_archived/demo/_prd.md')).not.toContain('specs/demo');
  await project.roundfix('archive', 'demo', '--undo');
  expect(changes(project)).toBe('');
});

const KILLS_AT_A_RENAME = `
const fs = require('node:fs');
const rename = fs.renameSync;
let left = Number(process.env.RENAMES);
fs.renameSync = (...args) => (left-- === 0 ? process.kill(process.pid, 'SIGKILL') : rename(...args));
require('node:module').syncBuiltinESMExports();
`;

test.each([0, 1, 2, 3, 4])('an archive that is killed after %i renames can be run again', async (renames) => {
  const files = {
    ...finishedSpec(),
    'specs/demo/n.md': '[x](../../a.md)',
    'a.md': '[y](specs/demo/n.md)',
    '../kill.cjs': KILLS_AT_A_RENAME,
  };
  const [project, whole] = [repository(files), repository(files)];
  const env = { NODE_OPTIONS: `--require ${project.path('../kill.cjs')}`, RENAMES: String(renames) };
  expect((await project.roundfix('archive', 'demo', { env })).code).toBe('SIGKILL');
  expect(await project.roundfix('archive', 'demo')).toEqual(await whole.roundfix('archive', 'demo'));
  expect(project.sh('git add -A; git write-tree')).toBe(whole.sh('git add -A; git write-tree'));
});

test('a superseded Spec cannot be run, and is archived as it is', async () => {
  const project = repository({
    'specs/old/_prd.md': PRD,
    ...specFiles({ a: {} }),
    ...specFiles({ a: {} }, { slug: 'next' }),
  }).agent('true');
  const supersede = (spec, by) =>
    project.roundfix('supersede', '--spec', spec, '--by', by, '--reason', 'Plans: changed');
  for (const [spec, by, message] of [
    ['old', 'old', 'itself'],
    ['old', 'nil', '"nil"'],
    ['nil', 'old', '"nil"'],
    ['specs/old', 'next', 'not a slug'],
  ]) {
    expect(await supersede(spec, by)).toEqual(refused(message));
  }
  expect(changes(project)).toBe('');

  expect((await supersede('old', 'next')).stdout).toBe('superseded old by next\n');
  expect(project.read('specs/old/_supersession.md')).toMatch(
    /^---\nsuperseded_by: next\ndate: "[\d-]{10}"\nreason: "Plans: changed"\n---\n\nPlans: changed\n$/,
  );
  expect(await supersede('old', 'demo')).toEqual(refused('already superseded'));
  expect(await supersede('next', 'old')).toEqual(refused('is itself superseded'));
  expect((await project.roundfix('archive', 'old')).code).toBe(0);
  expect(project.read('specs/_archived/old/_prd.md')).toBe(PRD);

  expect((await supersede('demo', 'old')).code).toBe(0);
  expect(await implement(project)).toEqual(refused('superseded by "old"'));
});

test('a Spec is not moved or edited under a Run', async () => {
  const agent = `${waitFor('[ -e "$SCRATCH/go" ]')}; touch a.txt`;
  const project = projectWith({ a: {} }, { agent, files: specFiles({ a: {} }, { slug: 'next' }) });
  const run = implement(project);
  await until(() => project.notes('turns').length > 0);
  for (const args of [
    ['archive', 'demo'],
    ['reopen', '--spec', 'demo'],
    ['supersede', '--spec', 'demo', '--by', 'next', '--reason', 'x'],
  ]) {
    expect(await project.roundfix(...args)).toEqual(refused('another Run is active'));
  }
  project.write({ '../go': '' });
  expect((await run).code).toBe(0);
});
