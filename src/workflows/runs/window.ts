import { openProject } from '../../engine/project.ts';
import { hasWindow, readCutoff, removeWindow, writeCutoff } from '../../engine/run-window.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { formatLocalTime } from '../../system/time.ts';

export interface WindowReport {
  action: 'set' | 'replaced' | 'unchanged' | 'shown' | 'cleared' | 'absent';
  repository: string;
  cutoff?: Date;
}

export async function setWindow(invocation: Invocation, written: string, force: boolean): Promise<WindowReport> {
  const cutoff = parseCutoff(written, new Date());
  const { repository, stateDir } = await openProject(invocation);
  const replacing = hasWindow(stateDir);
  if (replacing && !force)
    return { action: 'unchanged', repository: repository.mainRoot, cutoff: readCutoff(stateDir) };
  writeCutoff(stateDir, cutoff);
  return { action: replacing ? 'replaced' : 'set', repository: repository.mainRoot, cutoff };
}

export async function showWindow(invocation: Invocation): Promise<WindowReport> {
  const { repository, stateDir } = await openProject(invocation);
  return { action: 'shown', repository: repository.mainRoot, cutoff: readCutoff(stateDir) };
}

export async function clearWindow(invocation: Invocation): Promise<WindowReport> {
  const { repository, stateDir } = await openProject(invocation);
  const action = hasWindow(stateDir) ? 'cleared' : 'absent';
  removeWindow(stateDir);
  return { action, repository: repository.mainRoot };
}

/** Local time. A bare `HH:MM` is its next occurrence. */
export function parseCutoff(written: string, now: Date): Date {
  const refuse = (why: string): never => {
    throw new RoundfixError('usage', why, { hint: 'roundfix window set <HH:MM|YYYY-MM-DDTHH:MM> [--force]' });
  };
  const [, year, month, day, hour, minute] =
    /^(?:(\d{4})-(\d\d)-(\d\d)[T ])?([01]?\d|2[0-3]):([0-5]\d)$/.exec(written) ?? refuse(`"${written}" is not a time`);
  const on = (y: number, m: number, d: number): Date => new Date(y, m, d, Number(hour), Number(minute));
  if (year === undefined) {
    const today = on(now.getFullYear(), now.getMonth(), now.getDate());
    return today > now ? today : on(now.getFullYear(), now.getMonth(), now.getDate() + 1);
  }
  const cutoff = on(Number(year), Number(month) - 1, Number(day));
  if (cutoff.getMonth() !== Number(month) - 1) refuse(`"${written}" is not a date`);
  return cutoff > now ? cutoff : refuse(`${formatLocalTime(cutoff)} is in the past`);
}
