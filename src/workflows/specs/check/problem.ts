import type { Problem } from '../../../documents/problem.ts';

export interface Place {
  path: string;
  line: number;
}

export interface SpecProblem {
  code: string;
  /** An `error` means the Spec cannot work as written. A `gap` is worth a look. */
  severity: 'error' | 'gap';
  summary: string;
  where: Place[];
  fix: string;
}

export function findingOf(
  code: string,
  severity: SpecProblem['severity'],
  { file, line = 1, message, fix }: Problem,
): SpecProblem {
  return { code, severity, summary: message, where: [{ path: file, line }], fix };
}

/** A finding as one line, for an agent or a refusal. */
export function describeFinding({ code, summary, where, fix }: SpecProblem): string {
  return `${code}: ${summary} (${where.map(({ path, line }) => `${path}:${line}`).join(', ')}). ${fix}`;
}
