import { PROJECT_CONFIG } from '../../../config/load.ts';
import { type Authorization, pathRefusal } from '../../../documents/authorization.ts';
import { isGovernedPath } from '../../../documents/governed-paths.ts';
import { pathsToChange, type Spec } from '../../../documents/spec.ts';
import type { SpecProblem } from './problem.ts';

/** Which of `paths` need this Spec's authorization. With neither a QA gate nor a record, only the project config does. */
export function pathsNeedingAuthority(spec: Spec, authorization: Authorization, paths: readonly string[]): string[] {
  const bound = spec.qa.kind === 'task' || authorization.outcome !== 'unresolved';
  return paths.filter((path) => (bound ? isGovernedPath(path) : path === PROJECT_CONFIG));
}

/** A record that grants nothing, and Tasks that set out to change a Governed Path that is not granted. */
export function checkAuthority(spec: Spec, authorization: Authorization): SpecProblem[] {
  const where = [{ path: authorization.path, line: 1 }];
  const findings: SpecProblem[] = [];
  const invalid = (severity: SpecProblem['severity'], summary: string): void => {
    findings.push({
      code: 'SC-AUTHORIZATION-INVALID',
      severity,
      summary,
      where,
      fix: 'Mend the record, or remove it.',
    });
  };
  if (authorization.outcome === 'refused') {
    invalid(authorization.code === 'status' ? 'gap' : 'error', `the record grants nothing: ${authorization.detail}`);
  }
  for (const id of authorization.outcome === 'granted' ? authorization.preconditionRepairs : []) {
    if (!spec.tasks.some((task) => task.id === id)) invalid('error', `precondition_repairs names unknown Task "${id}"`);
  }
  for (const task of spec.tasks.filter(({ status }) => status !== 'completed')) {
    for (const { kind, path, line } of pathsToChange(task)) {
      if (!pathRefusal(authorization, pathsNeedingAuthority(spec, authorization, [path]))) continue;
      findings.push({
        code: 'SC-TOOLING-UNDECLARED',
        // An interface may be there only to be read.
        severity: kind === 'interface' ? 'gap' : 'error',
        summary: `${task.id} names the Governed Path ${path}, which it is not authorized to change`,
        where: [{ path: task.path, line }],
        fix: `List it under \`paths\` in an approved ${authorization.path}, or label it \`instruction:\` if it is only read.`,
      });
    }
  }
  return findings;
}
