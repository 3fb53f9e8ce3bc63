import { resolve } from 'node:path';
import type { Checked, JournalRecord } from '../../journal/events.ts';
import { readJournal } from '../../journal/reader.ts';
import { runFiles } from '../../journal/run-folder.ts';
import { applyRecord, emptyRunState, type RunState, type TurnState } from '../../journal/run-state.ts';
import type { RunSummary } from '../../journal/run-summary.ts';
import type { Environment } from '../../system/process.ts';
import { wordsOf } from './item-words.ts';
import { scopesOf, usageOf } from './scope-usage.ts';
import { type Spending, spendingOf } from './spending.ts';

/** A stretch of an item's time, in epoch milliseconds. */
export interface Span {
  kind: 'turn' | 'passed' | 'failed' | 'sample';
  what: string;
  from: number;
  to: number;
}

export interface ItemReport extends Spending {
  id: string;
  title: string;
  needs: string[];
  /** `interrupted` is work that was in hand when the Run ended. */
  status: 'completed' | 'failed' | 'skipped' | 'pending' | 'running' | 'interrupted';
  label?: string;
  reason?: string;
  why?: string;
  /** The agent's own words: its whole message where it asked a question. */
  said?: string;
  attempts: number;
  durationMs?: number;
  commit?: string;
  /** The agent's last work. */
  snapshot?: string;
  logs: string[];
  /** Those of the logs that its failure rests on. */
  evidence: string[];
  spans: Span[];
}

export interface RunReport {
  run: RunSummary;
  folder: string;
  consoleLog: string;
  items: ItemReport[];
  agents: (Spending & { agent: string })[];
  total: Spending;
  /** The same figures, as the Go Roundfix names them. */
  usage: { scopes: object[]; total: object };
}

type FinishedCheck = Checked & { time: string };

export function readRunReport(run: RunSummary, env: Environment = {}): RunReport {
  const files = runFiles(run.stateDir, run.id);
  const state = emptyRunState();
  const checks = new Map<string, FinishedCheck[]>();
  for (const record of readJournal(files.journal)) {
    applyRecord(state, record);
    if (!isFinishedCheck(record)) continue;
    if (!checks.has(record.item)) checks.set(record.item, []);
    checks.get(record.item)?.push(record);
  }
  const planned = new Map(state.planned.map((entry) => [entry.item, entry]));
  const ids = new Set([...planned.keys(), ...state.items.keys(), ...state.skipped.keys()]);
  const turns = [...state.items.values()].flatMap((item) => item.turns);
  const turnsOf = (agent: string): TurnState[] => turns.filter(({ started }) => started.agent === agent);
  return {
    run,
    folder: files.folder,
    consoleLog: files.console,
    items: [...ids].map((id) => reportItem(id, planned.get(id), checks.get(id) ?? [], state, run, env)),
    agents: [...new Set(turns.map(({ started }) => started.agent))].map((agent) => ({
      agent,
      ...spendingOf(turnsOf(agent)),
    })),
    total: spendingOf(turns),
    usage: {
      scopes: scopesOf([...state.items.values()]),
      total: usageOf([...state.items.values()].map((item) => item.turns)),
    },
  };
}

function isFinishedCheck(record: JournalRecord): record is JournalRecord & Checked {
  return record.type === 'check' && (record.phase === 'failed' || record.phase === 'command-passed');
}

function reportItem(
  id: string,
  planned: RunState['planned'][number] | undefined,
  checks: FinishedCheck[],
  state: RunState,
  run: RunSummary,
  env: Environment,
): ItemReport {
  const item = state.items.get(id);
  const { turns = [], verdicts = [], settled = state.skipped.get(id) } = item ?? {};
  const until = settled?.time ?? run.ended?.time ?? new Date().toISOString();
  const unsettled = item ? (run.ended ? 'interrupted' : 'running') : planned?.done ? 'completed' : 'pending';
  const logs = [...checks, ...verdicts.flatMap(({ evidence = [] }) => evidence)].flatMap(({ log }) => log ?? []);
  return {
    id: item?.started.name ?? id,
    title: item?.started.title ?? planned?.title ?? '',
    needs: planned?.needs ?? [],
    status: settled?.status ?? unsettled,
    label: settled?.label,
    reason: settled?.reason,
    why: settled?.why,
    said: item && wordsOf(item, env),
    attempts: Math.max(0, ...[...turns.map(({ started }) => started), ...verdicts].map(({ attempt }) => attempt)),
    durationMs: item && Date.parse(until) - Date.parse(item.started.time),
    ...spendingOf(turns),
    commit: settled?.commit,
    snapshot: item?.pinned?.snapshot,
    logs: [...new Set(logs.map((log) => resolve(runFiles(run.stateDir, run.id).folder, log)))],
    evidence: settled?.evidence?.map(({ log }) => log) ?? [],
    spans: [...turns.map((turn) => turnSpan(turn, until)), ...checks.map(checkSpan)],
  };
}

function turnSpan({ started, ended }: TurnState, until: string): Span {
  const what = `${started.agent}, ${started.purpose} turn`;
  return { kind: 'turn', what, from: Date.parse(started.time), to: Date.parse(ended?.time ?? until) };
}

function checkSpan({ corner, phase, command = '', time, durationMs = 0 }: FinishedCheck): Span {
  const kind = corner !== 'after' ? 'sample' : phase === 'failed' ? 'failed' : 'passed';
  return { kind, what: `${command} (${corner})`, from: Date.parse(time) - durationMs, to: Date.parse(time) };
}
