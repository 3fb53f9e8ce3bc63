import type { Project } from '../../engine/project.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { oneLine, someOf } from '../../system/text.ts';
import { StatusCache } from './cache.ts';
import { withDeliveries } from './delivery-items.ts';
import { recordDismissal, withoutDismissed } from './dismissed.ts';
import { closeOldRuns, readDigests } from './history.ts';
import { STATES, type StatusItem } from './item.ts';
import { stillWaiting } from './merged.ts';
import { patchItems } from './patch-items.ts';
import { itemsOf } from './run-items.ts';

/** All that waits for a person in this repository: most urgent first, and among equals the newest. */
export async function readStatus(project: Project, invocation: Invocation): Promise<StatusItem[]> {
  const { repository, stateDir } = project;
  const cache = new StatusCache(stateDir);
  const digests = await readDigests(stateDir, cache, invocation);
  const ofRuns = withDeliveries(stateDir, digests, itemsOf(digests));
  const patches = await patchItems(project, digests, ofRuns, invocation);
  const waiting = await stillWaiting(repository, withoutDismissed(stateDir, [...ofRuns, ...patches]), cache);
  const items = await Promise.all(waiting.map((item) => withFailingTests(item, cache)));
  // A patch that was dismissed is still known by its Runs.
  closeOldRuns(cache, digests, [...items, ...patches]);
  cache.save();
  const age = ({ updated = '' }: StatusItem): number => -Date.parse(updated) || 0;
  return items.sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state) || age(a) - age(b));
}

/** Guidance needs more to go on than "`npm test` exited 1". */
async function withFailingTests(item: StatusItem, cache: StatusCache): Promise<StatusItem> {
  const { log } = item;
  if (log === undefined) return item;
  const key = `failing ${log}`;
  const names = cache.get<string>(key) ?? cache.set(key, await failingTests(log));
  return { ...item, why: [item.why, names && `failing: ${names}`].filter(Boolean).join('\n') };
}

async function failingTests(log: string): Promise<string> {
  const { testReportOf } = await import('../../gate/test-report.ts');
  const failed = new Set(testReportOf({ command: '', exitCode: 1, log, timedOut: false })?.names.failed);
  return someOf(
    [...failed].map((name) => oneLine(name, 100)),
    3,
  );
}

/** The item that `name` is the id, the start of the id, the branch or the last Run of. */
export function pickItem(items: readonly StatusItem[], name: string): StatusItem {
  const exact = items.filter(({ id }) => id === name);
  const isMeant = ({ id, branch, stamp, work }: StatusItem): boolean =>
    (name.length >= 3 && id.startsWith(name)) || [branch, stamp, ...work.map(({ key }) => key)].includes(name);
  const [item, ...others] = exact.length > 0 ? exact : items.filter(isMeant);
  if (item && others.length === 0) return item;
  const problem = item
    ? `"${oneLine(name, 80)}" could be ${[item, ...others].map(({ id }) => id).join(' or ')}`
    : `nothing with the id "${oneLine(name, 80)}" is waiting; it may have been merged or dismissed`;
  throw new RoundfixError('usage', problem, { hint: '`roundfix status` shows each item with its id.' });
}

export async function dismissItems(
  project: Project,
  names: readonly string[],
  invocation: Invocation,
): Promise<StatusItem[]> {
  const items = await readStatus(project, invocation);
  const chosen = [...new Set(names.map((name) => pickItem(items, name)))];
  const running = chosen.find(({ state }) => state === 'running');
  if (running) {
    throw new RoundfixError('preflight', `${running.id} is still running`, {
      hint: `End it first with \`roundfix stop ${running.stamp}\`.`,
    });
  }
  for (const item of chosen) recordDismissal(project.stateDir, item);
  return chosen;
}
