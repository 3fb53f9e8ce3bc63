import { pathsToChange, type Task } from '../../../documents/spec.ts';
import type { SpecProblem } from './problem.ts';

/** Unfinished Tasks that change one file with no need between them. `tasks` come in dependency order. */
export function checkCollisions(tasks: readonly Task[]): SpecProblem[] {
  // Each Task's ancestors are the bits of one number, which keeps this quick on the largest graph.
  const lineage = new Map<string, bigint>();
  const lastToChange = new Map<string, { task: Task; bit: bigint; line: number }>();
  const findings = new Map<string, SpecProblem>();
  for (const [index, task] of tasks.entries()) {
    const bit = 1n << BigInt(index);
    const ancestors = task.needs.reduce((all, need) => all | (lineage.get(need) ?? 0n), bit);
    lineage.set(task.id, ancestors);
    for (const { path, line } of task.status === 'completed' ? [] : pathsToChange(task)) {
      const earlier = lastToChange.get(path);
      lastToChange.set(path, { task, bit, line });
      if (!earlier || (ancestors & earlier.bit) !== 0n || findings.has(path)) continue;
      findings.set(path, {
        code: 'SC-TASK-COLLISION',
        severity: 'gap',
        summary: `${earlier.task.id} and ${task.id} both change ${path}, and neither needs the other`,
        where: [
          { path: earlier.task.path, line: earlier.line },
          { path: task.path, line },
        ],
        fix: `Add ${earlier.task.id} to the needs of ${task.id}. Until then they run one at a time, in either order.`,
      });
    }
  }
  return [...findings.values()];
}
