import { oneLine, someOf } from '../system/text.ts';
import type { ExportResult } from '../workflows/implement/export-task.ts';
import type { ImplementResult } from '../workflows/implement/implement.ts';
import type { Preview } from '../workflows/implement/preview.ts';
import type { TaskReport } from '../workflows/implement/task-report.ts';
import { contestLines } from './contest.ts';
import { spendLine } from './figures.ts';
import { saidLines } from './own-words.ts';

export function implementView(result: ImplementResult): string {
  const { runId, tasks, qa, spend, pushed } = result;
  if (runId === undefined) return `All ${tasks.length} Task(s) already completed; no Run was created.`;
  return [
    ...tasks.flatMap(taskLines),
    ...(qa ? [oneLine(`qa ${qa.verdict} — ${qa.report ?? 'no QA Report found'}`)] : []),
    ...(result.refused ?? []).map(({ file, why }) => oneLine(`refused ${file} — ${why}`, 1000)),
    outcomeLine(result),
    ...(spend ? [spendLine(spend)] : []),
    ...(pushed ? [`pushed ${pushed}`] : []),
  ].join('\n');
}

export function implementDocument({ error: _shownOnStderr, ...result }: ImplementResult): object {
  return { schema: 'roundfix/implement/v1', ...result };
}

export function exportView({ task, bundle, spend }: ExportResult): string {
  const [, ...details] = taskLines(task);
  return [
    oneLine(`${task.id} ${task.status === 'completed' ? 'exported' : task.status} — ${task.title}`, 1000),
    ...details,
    bundle ? `Bundle: ${bundle}` : 'No bundle was written.',
    ...(spend ? [spendLine(spend)] : []),
  ].join('\n');
}

export function previewView(preview: Preview): string {
  const { spec, branch, createsBranch, commitsSpec, concurrency, repositoryCheck, completed, tasks } = preview;
  const steps = tasks.flatMap(({ id, title, needs, agents, verification }, index) => [
    `${index + 1}. ${id} — ${title}`,
    ...(needs.length > 0 ? [`   needs: ${needs.join(', ')}`] : []),
    `   agent: ${agents.map(({ agent, model, effort }) => [agent, model, effort].filter(Boolean).join(' / ')).join(', then ')}`,
    ...verification.map((command) => `   check: ${command}`),
  ]);
  const lines = [
    `Spec ${spec}: ${tasks.length} Task(s) to do, ${completed.length} completed, ${concurrency} at a time`,
    `Branch: ${branch}${createsBranch ? ' (to be created)' : ''}${commitsSpec ? '; the Spec is committed first' : ''}`,
    `Repository check: ${repositoryCheck ?? 'none'}`,
    ...steps,
    'Dry run: nothing was changed.',
  ];
  return lines.join('\n');
}

function taskLines(task: TaskReport): string[] {
  const { id, status, title, label, why = '', untouched } = task;
  const details = [
    (status === 'failed' || status === 'skipped') && `reason: ${reasonText(task)}`,
    label !== undefined && label !== 'VERIFIED' && `note: ${label}: ${why}`,
    label === 'VERIFIED' && task.notes && `note: ${task.notes.join('; ')}`,
    untouched && `note: the Task names ${someOf(untouched)}, which its commit does not touch`,
    ...contestLines(task.bestOf).map((line) => `note: ${line}`),
  ];
  return [
    oneLine(`${id} ${status} — ${title}`, 1000),
    ...details.flatMap((line) => (line ? `  ${oneLine(line, 4000)}` : [])),
    ...saidLines(task.said),
  ];
}

function reasonText({ reason, why = '', log, keptAt }: TaskReport): string {
  const cause = reason === 'test-tamper' && !why.includes(reason) ? `${reason}: ${why}` : why;
  return [cause, log && !why.includes(log) && `diagnostics: ${log}`, keptAt && `work kept at ${keptAt}`]
    .filter(Boolean)
    .join('; ');
}

function outcomeLine({ outcome, tasks, integrateWith }: ImplementResult): string {
  if (outcome === 'Clean') return `Clean: all ${tasks.length} Task(s) completed.`;
  const count = (status: string): string => `${tasks.filter((task) => task.status === status).length} ${status}`;
  const counts = ['completed', 'failed', 'skipped', 'pending'].map(count).join(', ');
  return `${outcome}: ${counts}${integrateWith ? `; integrate with ${integrateWith}` : '.'}`;
}
