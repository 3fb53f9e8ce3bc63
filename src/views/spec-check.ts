import { oneLine } from '../system/text.ts';
import type { SpecCheck } from '../workflows/specs/check/check.ts';
import type { Probe } from '../workflows/specs/check/probe.ts';
import type { SpecProblem } from '../workflows/specs/check/problem.ts';

export function specCheckDocument({ slug, findings, skipped, verification }: SpecCheck): object {
  return { schema: 'roundfix-speccheck/v1', slug, findings, repairInputs: [], skipped, verification };
}

export function specCheckView({ slug, findings, skipped, verification }: SpecCheck): string {
  const lines = [
    `Spec ${slug}`,
    ...(findings.length > 0 ? findings.flatMap(findingLines) : ['No findings.']),
    ...skipped.map(({ code, missing }) => `Skipped: ${code} (missing ${missing})`),
    ...probeLines(verification),
  ];
  return lines.join('\n');
}

export function findingLines({ severity, code, summary, where, fix }: SpecProblem): string[] {
  return [
    `[${severity}] ${code}: ${oneLine(summary)}`,
    ...where.map(({ path, line }) => `  at ${oneLine(path)}:${line}`),
    `  fix: ${oneLine(fix)}`,
  ];
}

function probeLines({ executed, tree, commands }: Probe): string[] {
  if (!executed) return ['Verification: not run (use --run-verification).'];
  return [
    `Verification: ran ${commands.length} command(s) on HEAD's tree ${tree?.slice(0, 12)}.`,
    ...commands.map(
      ({ task, command, verdict, cause }) => `  ${task} ${verdict} — ${oneLine(command)}${cause ? ` (${cause})` : ''}`,
    ),
  ];
}
