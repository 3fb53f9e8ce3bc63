import { oneLine } from '../system/text.ts';
import type { SetupFinding } from '../workflows/setup/doctor/mend.ts';

export function statusLine(name: string, status: string, detail: string, next?: string): string {
  const action = next ? `; next: ${next.replace(/\.$/, '')}` : '';
  return `${oneLine(name)}: ${status} (${oneLine(detail + action, 1200)})`;
}

export function findingsView(findings: readonly SetupFinding[]): string {
  return findings
    .flatMap(({ name, status, detail, next, lines = [] }) => [
      statusLine(name, status, detail, next),
      ...lines.map((line) => `  ${line}`),
    ])
    .join('\n');
}

export function findingsDocument(
  schema: string,
  findings: readonly SetupFinding[],
): { schema: string; ok: boolean; checks: object[] } {
  return {
    schema,
    ok: findings.every(({ status }) => status !== 'failed' && status !== 'offered: declined'),
    checks: findings.map(({ name, status, detail, next, lines }) => ({
      name,
      status,
      detail,
      next: next ?? null,
      lines,
    })),
  };
}
