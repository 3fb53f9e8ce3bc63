import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { encodeLine, hashOf } from '../../src/journal/line.ts';
import { readJournal } from '../../src/journal/reader.ts';
import { listProcesses } from '../../src/system/process-table.ts';
import { waitFor } from '../support/implementing.ts';
import { until } from '../support/scratch.ts';

export const IMPLEMENT = ['implement', '--spec', 'demo', '--agent', 'scripted'];

/** Shell that says that it has got here, and then waits for `release`. */
export const HOLD = `echo $$ >> "$SCRATCH/held"; ${waitFor('[ -e "$SCRATCH/go" ]')}`;
export const untilHeld = (project, count = 1) => until(() => project.notes('held').length >= count);
export const release = (project) => project.write({ '../go': '' });

export const runIds = (project) =>
  project.exists('.roundfix/runs') ? readdirSync(project.path('.roundfix/runs')).sort() : [];
export const journalOf = (runId) => `.roundfix/runs/${runId}/journal.jsonl`;
export const recordsOf = (project, runId = runIds(project).at(-1)) => [...readJournal(project.path(journalOf(runId)))];
export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export async function json(project, ...args) {
  return JSON.parse((await project.roundfix(...args, '--json')).stdout);
}

/** The options that make a command die at one of its journal writes. */
export function dyingAt(point) {
  return { env: { NODE_OPTIONS: `--import ${new URL('die-at-record.mjs', import.meta.url)}`, DIE_AT: point } };
}

/** Starts a Run, and kills it once an agent or a check is held. */
export async function crashWhenHeld(project, count = 1) {
  const run = project.start(...IMPLEMENT);
  await untilHeld(project, count);
  run.child.kill('SIGKILL');
  await run.done;
  await untilNoProcesses(project);
}

/** Every process that was started from this project, however it has hidden since. */
export function processesOf(project) {
  return listProcesses().filter(({ environment }) => environment.includes(`SCRATCH=${project.outside}`));
}

export const untilNoProcesses = (project) => until(() => processesOf(project).length === 0);

export function expectRefusal(result, message) {
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
}

/** Stores a finished Run that began at `time`, with `events` between its start and its end. Returns its id. */
export function storeRun(project, time, events = [], { outcome = 'Clean', target = 'spec:demo', minutes = 0 } = {}) {
  const id = `run_${new Date(time).toISOString().replace(/[-:]|\.\d+/g, '')}_0123456789abcdef`;
  const owner = { pid: 0, start: '', host: '', token: 'none', purpose: id };
  const started = {
    type: 'run-started',
    run: id,
    roundfix: '0.1.0',
    kind: 'implement',
    target,
    scope: target,
    checkout: project.dir,
    owner,
  };
  const all = [started, ...events, { type: 'run-ended', outcome }];
  let hash = '';
  const lines = all.map((event, index) => {
    const at = new Date(new Date(time).getTime() + (index === 0 ? 0 : minutes * 60_000)).toISOString();
    const line = encodeLine({ seq: index + 1, time: at, ...event }, hash);
    hash = hashOf(line);
    return `${line}\n`;
  });
  project.write({ [journalOf(id)]: lines.join(''), '.roundfix/.gitignore': '*\n' });
  return id;
}

/** An agent that is held half-way through its first turn, and whose next finishes only from that half. */
export const HALF_THEN_REST = `if [ -e half ]; then { cat half; echo rest; } > "$ROUNDFIX_WORK_ITEM.txt"; else echo half > half; ${HOLD}; fi`;
