import { oneLine } from '../system/text.ts';
import type { SettleResult } from '../workflows/implement/settle/settle.ts';

export function settleView(result: SettleResult): string {
  const checks = result.checks.map(
    ({ command, passed, log }) =>
      `verify ${oneLine(command, 4000)} — ${passed ? 'ok' : `failed (diagnostics: ${log})`}`,
  );
  return [...checks, ...(result.task.status === 'completed' ? landedLines(result) : failedLines(result))].join('\n');
}

function landedLines({ task: { id, commit = '', label, why = '' }, paths, integrateWith }: SettleResult): string[] {
  return [
    ...paths.map((path) => `commit ${oneLine(path, 4000)}`),
    `settled ${id} completed — ${commit.slice(0, 7)}`,
    ...(label === 'VERIFIED' ? [] : [`  note: ${label}: ${oneLine(why, 4000)}`]),
    ...(integrateWith ? [`integration pending — ${integrateWith}`] : []),
  ];
}

function failedLines({ task: { id, reason, why = '' } }: SettleResult): string[] {
  const verdict = `${id} stays failed — verification failed`;
  return reason === 'still-red' ? [verdict] : [verdict, `  reason: ${reason}: ${oneLine(why, 4000)}`];
}
