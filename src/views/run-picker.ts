import type { Readable, Writable } from 'node:stream';
import { isCancel, select } from '@clack/prompts';
import type { RunSummary } from '../journal/run-summary.ts';
import { oneLine } from '../system/text.ts';
import { formatDuration } from '../system/time.ts';
import { stateOf } from './run-list.ts';

/** Asks which Run, with the live ones first. Undefined if the user backs out. */
export async function pickRun(
  runs: readonly RunSummary[],
  terminal: { input: Readable; output: Writable; signal: AbortSignal },
): Promise<RunSummary | undefined> {
  const options = [...runs.filter(({ ended }) => !ended), ...runs.filter(({ ended }) => ended)].map((run) => {
    const { kind, target, time } = run.started;
    const age = `${formatDuration(Date.now() - Date.parse(time))} ago`;
    return { value: run, label: `${stateOf(run).padEnd(18)} ${oneLine(`${kind} ${target}`, 44)}, ${age}` };
  });
  const choice = await select({ message: 'Which Run?', options, maxItems: 12, ...terminal });
  return isCancel(choice) ? undefined : choice;
}
