import { posix } from 'node:path';
import { diffArrays } from 'diff';
import { isCode, kindOf } from '../../toolchains/file-kinds.ts';

const DEPENDENCY = /depend|version|artifactId|[iI]mplementation\b|\bapi\b|PackageReference|find_package|classpath/;

/**
 * An old build file with those of its edits that the new source needs in order to build: its list of files, its
 * dependencies and its version. What is left out may be what chooses the tests.
 */
export function withSourceEdits(before: string, after: string): string {
  const runs = diffArrays(before.split('\n'), after.split('\n'));
  return runs
    .flatMap((run, at) => {
      if (!run.added && !run.removed) return run.value;
      const other = runs[run.added ? at - 1 : at + 1];
      const opposite = other && (other.added || other.removed) ? other.value : [];
      const isDependency = [...run.value, ...opposite].some((line) => DEPENDENCY.test(line));
      const forSource = (line: string): boolean =>
        listsSource(line) || (isDependency && !/test|skip|exclude/i.test(line));
      return run.value.filter((line) => forSource(line) === run.added);
    })
    .join('\n');
}

function listsSource(line: string): boolean {
  const files = (line.match(/[\w./-]+\.\w+/g) ?? []).filter((path) => isCode(path) || posix.extname(path) === '.o');
  return files.length > 0 && files.every((path) => kindOf(path) === undefined);
}
