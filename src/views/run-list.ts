import { dirname } from 'node:path';
import type { RunSummary } from '../journal/run-summary.ts';
import { oneLine } from '../system/text.ts';
import { formatDuration } from '../system/time.ts';
import type { RunList } from '../workflows/runs/list.ts';
import type { Choice } from './ask.ts';

export const stateOf = ({ ended }: RunSummary): string => ended?.outcome ?? 'Active';

export function elapsedMs({ started, ended }: RunSummary): number {
  return (ended ? Date.parse(ended.time) : Date.now()) - Date.parse(started.time);
}

export function runListView({ runs }: RunList, withRepository: boolean): string {
  return runs.length === 0 ? 'No Runs found.' : runs.map((run) => runRow(run, withRepository)).join('\n');
}

/** What to show in place of an empty list of active Runs. */
export function latestRunsNote({ latest }: RunList, withRepository: boolean): string | undefined {
  if (latest.length === 0) return undefined;
  return [
    'No Run is active. The latest to finish:',
    ...latest.map((run) => `  ${runRow(run, withRepository)}`),
    'next: `roundfix status` lists what waits for you, and `roundfix runs show <run-id>` one Run.',
  ].join('\n');
}

function runRow(run: RunSummary, withRepository: boolean): string {
  const { kind, target, time, branch } = run.started;
  const duration = `${run.ended ? '' : 'running '}${formatDuration(elapsedMs(run))}`;
  const cells = [run.id, stateOf(run), kind, target, run.agent, `${time.slice(0, 19)}Z`, duration, branch];
  if (withRepository) cells.push(dirname(run.stateDir));
  return cells.map((cell) => (cell ? oneLine(cell) : '-')).join('  ');
}

/** For a picker: the live Runs first. */
export function runChoices(runs: readonly RunSummary[]): Choice[] {
  return [...runs.filter(({ ended }) => !ended), ...runs.filter(({ ended }) => ended)].map((run) => {
    const { kind, target, time } = run.started;
    const age = `${formatDuration(Date.now() - Date.parse(time))} ago`;
    return { value: run.id, label: `${stateOf(run).padEnd(18)} ${oneLine(`${kind} ${target}`, 44)}, ${age}` };
  });
}

export function hiddenRunsNote({ hidden }: RunList): string | undefined {
  if (hidden.older > 0) return `(${hidden.older} older Run(s) hidden; use --limit 0)`;
  if (hidden.terminal > 0) return `(${hidden.terminal} terminal Run(s) hidden; use --state all)`;
  return hidden.active > 0 ? `(${hidden.active} active Run(s) hidden; use --state all)` : undefined;
}

export function runDocument(run: RunSummary): object {
  const { started, ended } = run;
  return {
    runId: run.id,
    state: stateOf(run),
    kind: started.kind,
    target: started.target,
    agent: run.agent ?? null,
    branch: started.branch ?? null,
    repository: dirname(run.stateDir),
    startedAt: started.time,
    endedAt: ended?.time ?? null,
    durationMs: elapsedMs(run),
    reason: ended?.reason,
    nextAction: ended?.next,
    changes: ended?.changes,
    abandoned: ended?.abandoned,
  };
}

export function runListDocument({ runs, hidden }: RunList): object {
  return { schema: 'roundfix/runs-list/v1', runs: runs.map(runDocument), hidden };
}
