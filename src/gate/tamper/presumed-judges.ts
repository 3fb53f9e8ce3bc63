import { posix } from 'node:path';
import { type CheckScripts, PRODUCT_FOLDER } from '../../toolchains/check-scripts.ts';
import { isCode } from '../../toolchains/file-kinds.ts';
import { runsTests } from '../../toolchains/shell.ts';
import { readEdits } from '../changes/test-edits.ts';
import type { Versions } from '../changes/versions.ts';

/** One command of the checks. */
interface CheckCommand extends CheckScripts {
  /** It is the repository's, and passed before the work. */
  guards: boolean;
}

const COMPARES = /\b(diff|cmp|cat|open|read\w*|for)\b|</;
const NEVER_JUDGES = /\.(md|lock)$|(^|\/)package\.json$/;

/**
 * A home-made check may have any name, and so may the files that hold what it expects. This tells them by their
 * place: the program that the check ends in, what lies in its folder, and what it compares with.
 */
export function presumedJudges(commands: readonly CheckCommand[]): (file: Versions) => Promise<boolean> {
  const homeMade = commands.flatMap(({ callees, commands: run, guards }) => {
    const program = callees.findLast(({ type, direct, body }) => type === 'file' && direct && body !== undefined);
    return program && !run.some(runsTests) ? { ...program, guards } : [];
  });
  return async (file) => {
    if (file.before === undefined || PRODUCT_FOLDER.test(file.path) || NEVER_JUDGES.test(file.path)) return false;
    for (const { path, body = '', guards } of homeMade) {
      const folder = posix.dirname(path);
      if (path === file.path && (guards || (await lostAssertion(file)))) return true;
      if (!guards) continue;
      if (!/^(\.|bin|scripts?|tools?)$/.test(folder) && file.path.startsWith(`${folder}/`)) return true;
      const spellings = [file.path, ...(file.path.includes('/') ? [`${posix.dirname(file.path)}/`] : [])];
      const isRead = body
        .split('\n')
        .some((line) => COMPARES.test(line) && spellings.some((each) => line.includes(each)));
      if (isRead && !isCode(file.path, file.before)) return true;
    }
    return false;
  };
}

/** A product has conditions under which it throws too, so those do not count. */
async function lostAssertion(file: Versions): Promise<boolean> {
  const [edit] = await readEdits([{ ...file, kind: 'script' }]);
  return edit?.old !== undefined && edit.differences.some(({ old = '' }) => !/^if\b(?! \[)/.test(old));
}
