import { signatureOf } from '../../engine/failure-signature.ts';
import { readRunState } from '../../journal/run-state.ts';
import type { RunSummary } from '../../journal/run-summary.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { isCalendarDate } from '../../system/time.ts';
import { CLASSES, classify, type FailureClass } from './failure-class.ts';
import { findRuns } from './find-runs.ts';

export interface Cause {
  kind: 'verification';
  spec: string;
  task: string;
  runId: string;
  attempt: number;
  class: FailureClass;
  signature: string;
  reason: string;
  /** The command that failed, or the gate's own words where none did. */
  check: string;
  /** The first telling line of its output. */
  sample: string;
  log?: string;
}

export interface CauseGroup {
  class: FailureClass;
  signature: string;
  /** Oldest first. More than one is a repeat. */
  causes: Cause[];
}

interface DateWindow {
  since?: string;
  until?: string;
}

export interface Causes extends DateWindow {
  runs: number;
  groups: CauseGroup[];
  complete: boolean;
}

/** The failed Verifications of finished Spec Runs: by class, and within one the most repeated first. */
export async function findCauses(invocation: Invocation, { since, until }: DateWindow): Promise<Causes> {
  const [from, to] = [parseDay('--since', since) ?? 0, parseDay('--until', until) ?? Number.POSITIVE_INFINITY];
  if (from >= to) throw usage('--since must be earlier than --until');
  const survey = await findRuns(invocation);
  const runs = survey.runs.filter(({ started, ended }) => {
    const time = Date.parse(started.time);
    return ended && started.target.startsWith('spec:') && time >= from && time < to;
  });

  const groups = new Map<string, CauseGroup>();
  for (const cause of runs.toReversed().flatMap(causesOf)) {
    const group = groups.get(cause.signature) ?? { class: cause.class, signature: cause.signature, causes: [] };
    groups.set(cause.signature, group);
    group.causes.push(cause);
  }
  const sorted = [...groups.values()].sort(
    (a, b) => CLASSES.indexOf(a.class) - CLASSES.indexOf(b.class) || b.causes.length - a.causes.length,
  );
  return { since, until, runs: runs.length, groups: sorted, complete: survey.unreadable.length === 0 };
}

function causesOf({ id: runId, stateDir, started }: RunSummary): Cause[] {
  const verdicts = [...readRunState(stateDir, runId).items.values()].flatMap((item) => item.verdicts);
  return verdicts.flatMap((verdict) => {
    const { item: task, attempt, reason, why, evidence: [failed] = [] } = verdict;
    if (reason === undefined) return [];
    const { id: signature, lines } = signatureOf(verdict);
    return {
      kind: 'verification',
      spec: started.target.slice('spec:'.length),
      task,
      runId,
      attempt,
      class: classify({ reason, command: failed?.command ?? '', output: lines.join('\n') }),
      signature,
      reason,
      check: failed?.command ?? why,
      sample: lines[0] ?? '',
      log: failed?.log,
    };
  });
}

function parseDay(flag: string, day: string | undefined): number | undefined {
  if (day === undefined) return undefined;
  if (isCalendarDate(day)) return Date.parse(day);
  throw usage(`${flag} takes a date as YYYY-MM-DD, not "${day}"`);
}

function usage(message: string): RoundfixError {
  return new RoundfixError('usage', message, {
    hint: 'roundfix runs causes [--since YYYY-MM-DD] [--until YYYY-MM-DD]',
  });
}
