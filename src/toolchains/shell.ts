import { posix } from 'node:path';
import type { Runner } from './runners/test-report.ts';
import { type SimpleCommand, simpleCommands } from './shell-words.ts';
import type { Toolchain } from './toolchain.ts';
import { leadingWords, matchProgram, TOOLCHAINS } from './toolchains.ts';

export { type SimpleCommand, simpleCommands };

const FILE_READER = /^(test|\[\[?|[ef]?grep|rg|ls|cat|head|tail|wc|stat|find|jq|git|awk|sed)$/;
const NO_OP = /^(true|:|echo|printf|exit|set|cd|sleep|export|return)$/;

/** The words of a command from its real program on: `npx --no-install mocha` is `mocha`. */
export function unwrap(words: readonly string[]): string[] {
  let rest = [...words];
  for (;;) {
    const launcher = matchProgram('launchers', spell(rest));
    if (!launcher) return rest;
    rest = rest.slice(launcher.split(' ').length);
    while (/^(-|\d+[smh]?$)/.test(rest[0] ?? '')) rest.shift();
  }
}

/** A command as the toolchains' patterns read it: on one line, its program without a folder. */
export function spell([program = '', ...args]: readonly string[]): string {
  return [posix.basename(program), ...args].join(' ');
}

export function programOf({ words }: SimpleCommand): string {
  return posix.basename(unwrap(words)[0] ?? '');
}

/** One of its words runs a command of its own. */
function substitutes({ words }: SimpleCommand): boolean {
  return words.some((word) => /\$\(|`/.test(word));
}

/** It looks at files, as `grep` or a linter does, and runs none of the project's code. */
export function onlyInspects(command: SimpleCommand): boolean {
  if (substitutes(command)) return false;
  return FILE_READER.test(programOf(command)) || matchProgram('analysers', spell(unwrap(command.words))) !== undefined;
}

export function runsTests(command: SimpleCommand): boolean {
  return toolchainRunBy(command) !== undefined;
}

/** The toolchain whose test runner the command starts. */
export function toolchainRunBy(command: SimpleCommand): Toolchain | undefined {
  return runnerStartedBy(command)?.toolchain;
}

export function runnerStartedBy({ words }: SimpleCommand): { toolchain: Toolchain; runner: Runner } | undefined {
  const line = spell(unwrap(words));
  const all = TOOLCHAINS.flatMap((toolchain) => (toolchain.runners ?? []).map((runner) => ({ toolchain, runner })));
  return all.find(({ runner }) => leadingWords(runner.program, line));
}

export function doesNothing(command: SimpleCommand): boolean {
  return NO_OP.test(programOf(command)) && !substitutes(command);
}

/** Whether a shell script cannot fail: it does nothing, or leaves before it does, or ignores the result. */
export function cannotFail(script: string): boolean {
  const commands = simpleCommands(script);
  const firstAct = commands.findIndex((command) => !doesNothing(command));
  const opening = firstAct < 0 ? commands : commands.slice(0, firstAct);
  const exit = opening.find(({ words }) => words[0] === 'exit');
  if (exit) return (exit.words[1] ?? '0') === '0' && !/\b(if|case)\b/.test(script.slice(0, script.indexOf('exit')));
  const lines = script.split('\n').filter((line) => /^[^#]/.test(line.trim()));
  return firstAct < 0 || (lines.length === 1 && /(\|\||;) ?(true|:|exit 0)$/.test(script.trim()));
}

/** Whether a script may keep what its programs print from reaching the log. */
export function holdsOutputBack(script: string): boolean {
  const commands = simpleCommands(script).filter((command) => !doesNothing(command));
  const diverts = ({ words }: SimpleCommand): boolean => words.some((word) => /^1?>(?!&)|^chronic$/.test(word));
  return (
    script.includes('=$(') || commands.some((command) => diverts(command) || (command.piped && onlyInspects(command)))
  );
}
