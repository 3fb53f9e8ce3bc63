// What a shell command that an agent typed is for. It reads common spellings, as the hook has no time to load a parser.
import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { isInside } from '../../../system/files.ts';
import { matchProgram, onlyChecks, TOOLCHAINS } from '../../../toolchains/toolchains.ts';
import { realFolder } from './place.ts';

/** A check that is safe to run again in a copy of the tree. */
export interface SeenCheck {
  command: string;
  cwd: string;
}

const LONGEST_CHECK = 2000;
const SETS_UP = /^(?:\w+=\S*|env) /;
const OWN_SCRIPT = /^(?:\S*[/._-])?(?:test|check|spec|verify)s?(?:[/._-]\S*)?(?: |$)/;

const CHANGE_DIRECTORY = /^cd (?:"([^"$`]+)"|'([^']+)'|([^\s;&|$`]+)) ?(?:&&|;) ?/;
const VIEWING = / ?(?:2>&1|\|\| ?true\b|; ?echo |\| ?(?:tail|head|grep|tee|cat|sed|less)\b).*$/;
const READING = /^(?:cat|head|tail|less|grep|rg|find|ls|sed|awk|jq|echo|printf|diff|git|gh|curl)\b/;
const WRITING =
  /\b(?:sed|perl) -\w*i|(?:^|[;&|] ?)(?:tee|patch|mv|cp|rm|touch) |\bgit (?:apply|checkout|restore|revert|reset|stash)\b|<<|(?<![\d=>&-])>{1,2} ?(?![&=>]|\/dev\/|\/tmp\/)\S/;

export function tidy(command: string): string {
  return command.trim().replace(/[ \t]+/g, ' ');
}

/** The check in `typed`, without the `cd` before it and the `| tail` after it. Anything else must never be rerun. */
export function checkIn(typed: string, cwd: string, root: string): SeenCheck | undefined {
  if (typed.length > LONGEST_CHECK) return undefined;
  const [change = '', ...spellings] = CHANGE_DIRECTORY.exec(typed) ?? [];
  const target = resolve(cwd, spellings.find(Boolean) ?? '.');
  // The shell's folder is reported as the command left it, so a relative `cd` may have happened already.
  const folder = realFolder(existsSync(target) ? target : cwd);
  const steps = typed
    .slice(change.length)
    .split(' && ')
    .map((step) => step.replace(VIEWING, '').trim());
  if (!isInside(root, folder) || !steps.every(isPlainCheck)) return undefined;
  // A path into the checkout would lead out of the copy.
  return { command: steps.join(' && ').replaceAll(`${root}/`, `${relative(folder, root) || '.'}/`), cwd: folder };
}

function isPlainCheck(step: string): boolean {
  const unquoted = step.replace(/'[^']*'|"[^"$`]*"/g, 'quoted');
  if (/[;&|<>`$\n]/.test(unquoted) || / (?:--watch\S*|--update\S*|-u|--fix)(?: |$)/.test(unquoted)) return false;
  let rest = unquoted;
  for (;;) {
    if (rest.startsWith('./') && OWN_SCRIPT.test(rest)) return true;
    const line = rest.replace(/^[^\s=]*\//, '');
    const opening = SETS_UP.exec(line)?.[0].trim() ?? matchProgram('launchers', line);
    if (opening === undefined) {
      const interpreter = matchProgram('interpreters', line);
      return onlyChecks(line) || (interpreter !== undefined && OWN_SCRIPT.test(line.slice(interpreter.length + 1)));
    }
    rest = line.slice(opening.length).replace(/^(?: (?:-\S+|\d+[smh]?)(?= ))* ?/, '');
  }
}

/** Whether exit code 0 proves nothing, as after `npm test | tail`. What merely shows a file cannot fail this way. */
export function hidesExitCode(typed: string): boolean {
  const rest = typed.replace(CHANGE_DIRECTORY, '');
  return /[|;]/.test(rest) && !READING.test(rest);
}

export function changesFiles(typed: string): boolean {
  const line = typed.slice(0, LONGEST_CHECK);
  const installs = TOOLCHAINS.some(
    ({ programs }) => programs?.installers && new RegExp(`\\b(?:${programs.installers.source})\\b`).test(line),
  );
  return installs || WRITING.test(line);
}
