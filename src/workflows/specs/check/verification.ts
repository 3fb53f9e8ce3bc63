import type { Task } from '../../../documents/spec.ts';
import { oneLine } from '../../../system/text.ts';
import { matchProgram } from '../../../toolchains/toolchains.ts';
import { isPlaceholder } from '../runnable.ts';
import { assertsCleanTree, filesWrittenBy, flawsOf } from './command-shapes.ts';
import type { SpecProblem } from './problem.ts';
import { syntaxErrors } from './syntax.ts';

/** What can be told of the Tasks' commands without running them. */
export async function checkVerification(
  tasks: readonly Task[],
  repositoryCheck: string | undefined,
): Promise<SpecProblem[]> {
  const syntax = await syntaxErrors(tasks.flatMap(({ verification }) => verification));
  return tasks.flatMap((task) => [...commandFindings(task, syntax), ...workIndependence(task, repositoryCheck)]);
}

function commandFindings({ id, path, written }: Task, syntax: ReadonlyMap<string, string | undefined>): SpecProblem[] {
  const ownFiles = filesWrittenBy(written.map(({ command }) => command));
  return written.flatMap((entry): SpecProblem[] => {
    const where = [{ path, line: entry.line }];
    if (isPlaceholder(entry.command)) {
      const fix = 'Replace it with a command that exits 0 only once the Task is done.';
      return [
        {
          code: 'SC-VERIFY-PLACEHOLDER',
          severity: 'gap',
          summary: `${id} still has the template's command`,
          where,
          fix,
        },
      ];
    }
    const flaws = flawsOf(entry, ownFiles);
    const error = syntax.get(entry.command);
    if (error)
      flaws.push({
        code: 'SC-VERIFY-MALFORMED',
        says: `fails sh -n: ${error}`,
        fix: 'Mend it; commands are run by POSIX sh.',
      });
    const subject = `${id}'s command \`${oneLine(entry.command, 100)}\``;
    return flaws.map(({ code, says, fix }) => ({ code, severity: 'error', summary: `${subject} ${says}`, where, fix }));
  });
}

/** The project's own test suite is only a gap: it can still be seen to turn green, through tests that the Task adds. */
function workIndependence(task: Task, repositoryCheck: string | undefined): SpecProblem[] {
  const { id, path, verification, written } = task;
  const isBlind = (command: string): boolean =>
    matchProgram('wholeBuild', command) !== undefined || assertsCleanTree(command);
  const isGeneral = (command: string): boolean =>
    isBlind(command) || matchProgram('wholeSuite', command) !== undefined || command === repositoryCheck;
  if (task.expectsNoChange || !written[0] || !verification.every(isGeneral)) return [];
  const imported = task.frontmatter.fields.imported !== undefined;
  return [
    {
      code: 'SC-VERIFY-WORK-INDEPENDENT',
      severity: verification.every(isBlind) && !imported ? 'error' : 'gap',
      summary: `every command of ${id} checks the whole repository, and none checks this Task's work`,
      where: [{ path, line: written[0].line }],
      fix: "Add a command that fails until this Task's work is done.",
    },
  ];
}
