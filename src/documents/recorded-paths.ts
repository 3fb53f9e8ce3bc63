import { isAtOrUnder } from '../system/tree-paths.ts';
import { codeSpan } from './code-spans.ts';
import { isGovernedPath } from './governed-paths.ts';
import { withSection } from './markdown.ts';
import { pathsToChange, type Task } from './spec.ts';

/** Keeps the Task's file small enough to be read again. */
const MOST_PATHS = 1000;

/**
 * `text` with the changed files that the Task's Context does not declare, for a QA gate to audit its scope by.
 * Governed Paths are left to the authorization record.
 */
export function withRecordedPaths(text: string, task: Task, changed: readonly string[]): string {
  const declared = pathsToChange(task);
  const paths = changed.filter((path) => !isGovernedPath(path) && !declared.some((own) => isAtOrUnder(own.path, path)));
  if (paths.length === 0) return text;
  const bullets = paths
    .sort()
    .slice(0, MOST_PATHS)
    .map((path) => `- ${codeSpan(path.replace(/[\r\n]/g, ' '))}`);
  const rest = paths.length > MOST_PATHS ? `\nThe first ${MOST_PATHS} of ${paths.length} are listed.` : '';
  const lead = `This Task also changed these files, which its \`## Context\` does not declare.${rest}`;
  return withSection(text, 'Recorded paths', [lead, '', ...bullets].join('\n'), task.path);
}
