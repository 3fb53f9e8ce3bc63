import { formatDuration } from '../system/time.ts';
import type { GcPlan, Removal } from '../workflows/runs/storage/gc-plan.ts';

const FOLDERS = ['workspace', 'repair-copy', 'install'];

export function gcView(plan: GcPlan, applied: boolean): string {
  const { retentionMs, cutoff, removals, spared } = plan;
  const totals = totalsOf(removals);
  const [pruned, removed, reclaimed] = applied
    ? ['pruned', 'removed', 'reclaimed']
    : ['eligible', 'eligible', 'reclaimable'];
  const lines = [
    `Journal Retention: ${cutoff ? formatDuration(retentionMs).replace(/h00m$/, 'h') : '0 (every Run is kept)'}`,
    `Cutoff: ${cutoff ? `${cutoff.toISOString().slice(0, 19)}Z` : 'none'}`,
    `Runs ${pruned}: ${totals.runs}`,
    `Journal rows ${removed}: ${totals.journalRows}`,
    `Artifact bytes ${reclaimed}: ${totals.artifactBytes}`,
    `Orphan artifact dirs ${removed}: ${totals.orphans}`,
    `Agent payload files ${removed}: ${totals.payloads}`,
    ...(totals.patches ? [`Rejected patches ${removed}: ${totals.patches}`] : []),
    `Idle workspaces and copies ${removed}: ${totals.workspaces}`,
    `Workspace bytes ${reclaimed}: ${totals.workspaceBytes}`,
    ...removals.map(({ kind, path, bytes }) => `${applied ? 'removed' : 'remove'} ${kind} ${path} (${bytes} bytes)`),
    ...spared.map(({ path, why }) => `keep ${path}: ${why}`),
  ];
  const headline = !cutoff && removals.length === 0 ? 'GC skipped' : applied ? 'GC complete' : 'GC dry-run';
  return [headline, ...lines.map((line) => `  ${line}`)].join('\n');
}

export function gcViewByRepository(plans: readonly GcPlan[], applied: boolean): string {
  const views = plans.map((plan) => `Repository: ${plan.repository}\n${gcView(plan, applied)}`);
  return views.join('\n\n') || 'No repository has Runs.';
}

export function gcDocument({ removals, cutoff, ...plan }: GcPlan, applied: boolean): object {
  const listed = removals.map(({ kind, path, bytes }) => ({ kind, path, bytes }));
  return {
    schema: 'roundfix/gc/v1',
    applied,
    ...plan,
    cutoff: cutoff ?? null,
    removals: listed,
    totals: totalsOf(removals),
  };
}

function totalsOf(removals: readonly Removal[]): Record<string, number> {
  const of = (...kinds: string[]): Removal[] => removals.filter(({ kind }) => kinds.includes(kind));
  const sum = (some: Removal[], field: 'bytes' | 'rows'): number =>
    some.reduce((total, one) => total + (one[field] ?? 0), 0);
  return {
    runs: of('run').length,
    journalRows: sum(of('run'), 'rows'),
    artifactBytes: sum(of('run', 'payloads', 'orphan', 'patch'), 'bytes'),
    orphans: of('orphan').length,
    payloads: of('payloads').length,
    patches: of('patch').length,
    workspaces: of(...FOLDERS).length,
    workspaceBytes: sum(of(...FOLDERS), 'bytes'),
  };
}
