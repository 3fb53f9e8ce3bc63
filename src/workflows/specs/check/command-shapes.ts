import { posix } from 'node:path';
import type { WrittenCommand } from '../../../documents/verification-section.ts';
import { simpleCommands } from '../../../toolchains/shell.ts';

/** Something that a command's text alone shows to be wrong. */
interface Flaw {
  code: string;
  /** Reads on from the command itself. */
  says: string;
  fix: string;
}

const PROVIDED = /^(?:PATH|PWD|OLDPWD|IFS|TMPDIR|SHELL|USER|LANG|PPID|RANDOM|ROUNDFIX_\w+)$/;
const ELSEWHERE = /^(?:~\/|\/(?:home|Users|root|tmp|var|etc|opt|mnt|srv|private|Volumes)\/)/;
const WRITES = /(?:>|\btee(?: -a)?|\s-o|\bmkdir(?: -p)?) ?["']?([^\s"';&|)]+)/g;
const EXPECTS_NOTHING =
  /expect\w*:? (?:no (?:match|output|hit|result|line|occurrence)|nothing|empty|exit (?:code )?1\b)/i;

/** `ownFiles` are those that the Task's commands write. */
export function flawsOf(written: WrittenCommand, ownFiles = filesWrittenBy([written.command])): Flaw[] {
  const flaws = [truncated(written), vacuous(written), invertedExit(written), nonHermetic(written, ownFiles)];
  return flaws.filter((flaw) => flaw !== undefined);
}

export function filesWrittenBy(commands: readonly string[]): Set<string> {
  const writes = commands.flatMap((command) => [...command.matchAll(WRITES)]);
  return new Set(writes.map(([, path = '']) => path));
}

/** Whether all that a command asserts is that the working tree has no edits. */
export function assertsCleanTree(command: string): boolean {
  const line = command.trim().replace(/\s+/g, ' ');
  const git = 'git (?:--no-pager )?(?:status|diff)\\b[^|;&()]*';
  const bare = new RegExp(`^${git}$`).test(line) && !line.includes('--no-index');
  return (
    bare || new RegExp(`^(?:test|\\[\\[?) -z "?\\$\\(${git}\\)"?(?: \\]\\]?)?$|^! ${git}\\| ?grep [^|;&]*$`).test(line)
  );
}

function truncated({ command, remark = '' }: WrittenCommand): Flaw | undefined {
  if (!command.endsWith('\\') && remark.split('`').length % 2 === 1) return undefined;
  return {
    code: 'SC-VERIFY-TRUNCATED',
    says: 'seems to be cut short by a backtick inside it',
    fix: 'Put the command between double backticks or in a fenced block, or use $(...).',
  };
}

function vacuous({ command }: WrittenCommand): Flaw | undefined {
  if (!assertsCleanTree(command)) return undefined;
  return {
    code: 'SC-VERIFY-VACUOUS-COMMAND',
    says: 'passes on an unchanged tree',
    fix: 'Assert something that holds only once the work is done.',
  };
}

function invertedExit({ command, remark = '' }: WrittenCommand): Flaw | undefined {
  const flaw = (says: string, fix: string): Flaw => ({
    code: 'SC-VERIFY-INVERTED-EXIT',
    says,
    fix: `A command passes only by exiting 0. ${fix}`,
  });
  if (/^test +"?\$\([^()]*\)"?$/.test(command)) {
    return flaw('passes on any output, even a count of 0', 'Compare the output, as in test "$(...)" -eq 0.');
  }
  if (/\|\| ?(?:true|:)$/.test(command)) return flaw('exits 0 whatever happens', 'Remove the closing `|| true`.');
  // Inside a substitution or after `!`, the exit status is not the last program's own.
  const outer = command.replace(/\$\([^()]*\)/g, 'x');
  if (/\$\(|(?:^|[\s;&(])! /.test(outer)) return undefined;
  const [program, ...args] = simpleCommands(outer).at(-1)?.words ?? [];
  if (program === 'wc')
    return flaw('exits 0 whatever it counts', 'Compare the count, as in test "$(... | wc -l)" -eq 0.');
  if (program !== 'grep' && program !== 'rg') return undefined;
  if (args.some((arg) => /^-[a-zA-Z]{0,5}c[a-zA-Z]{0,5}$|^--count$/.test(arg))) {
    return flaw(
      'exits 1 on a count of 0, and 0 on any other',
      'Use grep -q, ! grep -q, or test "$(grep -c ...)" -eq N.',
    );
  }
  return EXPECTS_NOTHING.test(remark)
    ? flaw('exits 1 when it finds nothing, as it is meant to', 'Put `!` before it.')
    : undefined;
}

function nonHermetic({ command }: WrittenCommand, ownFiles: Set<string>): Flaw | undefined {
  const variable = undeclaredVariable(command);
  const path = outsidePath(command, ownFiles);
  if (!variable && !path) return undefined;
  return {
    code: 'SC-VERIFY-NON-HERMETIC',
    says: variable ? `relies on $${variable}, which it does not set` : `relies on ${path}, outside the repository`,
    fix: 'Set the variable in the command or give it a default, and use only files of the repository.',
  };
}

function undeclaredVariable(command: string): string | undefined {
  const expanded = command.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/gs, (part) =>
    part.startsWith('"') ? part.replace(/\\./gs, '') : '',
  );
  const set = [...command.matchAll(/\b(\w+)=|\b(?:for|read(?: -r)?) ([\w ]+)/g)];
  const declared = new Set(set.flatMap(([, name, names]) => name ?? names?.split(' ')));
  const used = [...expanded.matchAll(/\$\{?([A-Za-z_]\w*)(:?[-=+])?/g)];
  return used.find(([, name = '', fallback]) => !fallback && !declared.has(name) && !PROVIDED.test(name))?.[1];
}

/** A file that the Task's commands write is no dependency, and neither is a pattern that it searches for. */
function outsidePath(command: string, ownFiles: Set<string>): string | undefined {
  const commands = simpleCommands(command);
  const staysAtTop = commands.every(({ words }) => words[0] !== 'cd');
  const operands = commands.flatMap(({ words }) => {
    const operands = words.filter((word) => !word.startsWith('-'));
    return /^(?:grep|rg|sed|awk)$/.test(words[0] ?? '') ? operands.slice(2) : operands;
  });
  const leaves = (word: string): boolean =>
    ELSEWHERE.test(word) || (staysAtTop && posix.normalize(word).startsWith('../'));
  return operands.find((word) => leaves(word) && !ownFiles.has(word));
}
