import type { QueueStarted } from '../journal/delivery.ts';
import { oneLine } from '../system/text.ts';
import type { QueueOwner } from '../workflows/deliver/owner.ts';
import type { DeliveryPlan, PlannedSpec } from '../workflows/deliver/plan.ts';
import type { Retried } from '../workflows/deliver/retry.ts';
import type { QueueStatus } from '../workflows/deliver/status.ts';
import { spendLine } from './figures.ts';
import { tabbed } from './table.ts';

const row = (...cells: string[]): string => tabbed(cells, 2000);

interface PlanRow extends Pick<PlannedSpec, 'sharedPremises'> {
  slug: string;
  verdict: 'approved' | 'blocked';
  tasks: number;
  unfinishedTasks: number;
  reasons: string[];
}

interface PlanDocument {
  schema: string;
  specs: PlanRow[];
  /** The Go Roundfix lists its own backlog here. */
  intent: [];
}

export function planDocument({ specs }: DeliveryPlan): PlanDocument {
  return { schema: 'roundfix-deliver-plan/v1', specs: specs.map(planRow), intent: [] };
}

function planRow({ spec: { slug, tasks }, refusals, errorCodes, sharedPremises }: PlannedSpec): PlanRow {
  const reasons = [...refusals, ...(errorCodes.length > 0 ? [`spec check: ${errorCodes.join(', ')}`] : [])];
  const unfinishedTasks = tasks.filter(({ status }) => status !== 'completed').length;
  const verdict = reasons.length === 0 ? 'approved' : 'blocked';
  return { slug, verdict, tasks: tasks.length, unfinishedTasks, reasons, sharedPremises };
}

export function planView({ specs }: PlanDocument): string {
  const lines = specs.flatMap(({ slug, verdict, tasks, unfinishedTasks, reasons, sharedPremises }) => [
    row('spec', slug, verdict, `${unfinishedTasks}/${tasks}`, reasons.join('; ')),
    ...sharedPremises.map((shared) => row('shared', slug, shared.with, shared.paths.join(', '))),
  ]);
  return lines.join('\n') || 'No active Specs.';
}

export function ownerView({ limits, queue, consoleLog }: QueueOwner): string {
  const commands = ['Status: roundfix deliver status', 'Stop: roundfix deliver stop'];
  return [limitsLine(limits), `Delivery Owner: ${queue}`, `Console Log: ${consoleLog}`, ...commands].join('\n');
}

export function statusView({ items, limits, usage, ownerPid }: QueueStatus): string {
  const parked = items.filter(({ stage }) => stage === 'parked');
  const isStalled = ownerPid === null && items.some(({ stage }) => stage !== 'parked' && stage !== 'merged');
  const [first] = parked;
  const details = [
    ...items.flatMap(({ slug, warning }) => (warning ? `Warning: ${slug} ${warning}` : [])),
    ...parked.map((item) => `Park: ${item.slug} ${item.class}: ${item.why}; next: ${item.next}`),
    ...items.flatMap(({ slug, url }) => (url ? `Pull Request: ${slug} ${url}` : [])),
    limitsLine(limits),
    spendLine(usage).replace('Tokens:', 'Usage: tokens'),
    ...(first ? [`Pending question: ${first.slug} parked ${first.blocker}`, `Answer: ${first.next}`] : []),
    ...(parked.length > 1 ? [`Waiting behind it: ${parked.length - 1} parked item(s)`] : []),
    ...(isStalled ? ['Owner: not running; continue with `roundfix deliver resume`'] : []),
  ];
  // Items are worked on in pooled workspaces, so none has a worktree to name in the last column.
  const rows = items.map(({ slug, stage, blocker = '' }) => row(slug, stage, blocker, ''));
  return [...rows, ...details.map((line) => oneLine(line, 4000))].join('\n');
}

export function retriedView({ slug, blocker, stage, carried }: Retried): string {
  const lines = carried.map(({ run, tasks }) => `Carried forward from Run ${run}: ${tasks.join(', ')}`);
  return [...lines, `Retried ${slug}: ${blocker} -> ${stage}`].map((line) => oneLine(line, 4000)).join('\n');
}

function limitsLine({ deadline, retries, tokens }: QueueStarted['limits']): string {
  return `Limits: deadline ${deadline ?? 'none'}, retries per item ${retries ?? 'none'}, concurrency 1, tokens ${tokens ?? 'none'}`;
}
