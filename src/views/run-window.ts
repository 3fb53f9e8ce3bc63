import { formatDuration, formatLocalTime } from '../system/time.ts';
import type { WindowReport } from '../workflows/runs/window.ts';

export function windowView({ action, repository, cutoff }: WindowReport): string {
  if (action === 'cleared') return `Run Window cleared for ${repository}.`;
  if (action === 'absent') return `No Run Window was set for ${repository}.`;
  if (!cutoff) return `No Run Window is set for ${repository}.\nA Spec Run may start at any time.`;

  const cutoffLine = `Cutoff: ${formatLocalTime(cutoff)}`;
  if (action === 'unchanged')
    return `Run Window already set for ${repository}; unchanged without --force.\n${cutoffLine}`;
  if (action !== 'shown') return `Run Window ${action} for ${repository}.\n${cutoffLine}`;

  const remaining = cutoff.getTime() - Date.now();
  return [
    `Run Window for ${repository}`,
    cutoffLine,
    `Current time: ${formatLocalTime(new Date())}`,
    `Remaining: ${formatDuration(remaining)}`,
    remaining > 0
      ? 'A Spec Run may start until the cutoff. One that has started runs on.'
      : 'The window is closed: no Spec Run may start until it is moved or cleared.',
  ].join('\n');
}

export function windowDocument({ action, repository, cutoff }: WindowReport): object {
  const open = !cutoff || cutoff.getTime() > Date.now();
  return { schema: 'roundfix/window/v1', action, repository, cutoff: cutoff ?? null, open };
}
