import { posix } from 'node:path';

/** One simple command of a shell line, as far as it can be read without running it. */
export interface SimpleCommand {
  /** The program and its arguments, unquoted, without the assignments and keywords that lead up to them. */
  words: string[];
  /** It reads another command's output. */
  piped: boolean;
}

const TOKEN =
  /#[^\n]*|\|\||&&|\d*[<>]&[\d-]|\$\(|[|;&\n()`]|(?:[^\s|;&()`'"\\$]|\$(?!\()|\\[\s\S]|'[^']*'|"(?:[^"\\]|\\[\s\S])*")+/g;
const SEPARATOR = /^(\|\||&&|\$\(|[|;&\n()`])$/;
const LEADING = /^([A-Za-z_]\w*=|(!|\{|\}|if|then|elif|else|fi|while|until|do|done|exec|time|env|cross-env)$)/;
const LONGEST_SCRIPT = 100_000;

/** The simple commands of a line or a script, in order. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [{ words: [], piped: false }];
  for (const [token] of script.slice(0, LONGEST_SCRIPT).replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    const words = commands.at(-1)?.words ?? [];
    if (SEPARATOR.test(token)) commands.push({ words: [], piped: token === '|' });
    else if (token.startsWith('#') || (words.length === 0 && LEADING.test(token))) continue;
    else words.push(unquote(token));
  }
  return commands.filter(({ words }) => words.length > 0);
}

function unquote(word: string): string {
  return word.replace(/\\([\s\S])|'([^']*)'|"((?:[^"\\]|\\[\s\S])*)"/g, (_, escaped, single, double) => {
    return escaped ?? single ?? double.replace(/\\(["\\$`])/g, '$1');
  });
}

const WRAPPER = /^(npx|bunx|pnpx|rtk|nice|command|timeout|c8|nyc|dotenv|xvfb-run)$/;
const TWO_WORD_WRAPPER = /^((uv|poetry|pipenv|pdm|hatch) run|(bundle|pnpm|yarn|npm) exec|python[\d.]* -m)$/;
const FILE_READER = /^(test|\[\[?|[ef]?grep|rg|ls|cat|head|tail|wc|stat|find|jq|git|awk|sed)$/;
const ANALYSER =
  /^(tsc|vue-tsc|eslint|biome|prettier|oxlint|stylelint|ruff|mypy|pyright|flake8|black|pylint|gofmt|golangci-lint|rubocop|shellcheck|(cargo (clippy|fmt|check))|go vet)$/;
const RUNNER =
  /^(mocha|jest|vitest|ava|tap|jasmine|pytest|unittest|rspec|phpunit|node --test|(go|cargo|npm|pnpm|yarn|bun|deno|dotnet) test) /;
const NO_OP = /^(true|:|echo|printf|exit|set|cd|sleep|export|return)$/;

/** The words of a command from its real program on: `npx --no-install mocha` is `mocha`. */
export function unwrap(words: readonly string[]): string[] {
  let rest = [...words];
  for (;;) {
    const [first = '', second] = rest;
    const name = posix.basename(first);
    const length = TWO_WORD_WRAPPER.test(`${name} ${second}`) ? 2 : WRAPPER.test(name) ? 1 : 0;
    if (length === 0) return rest;
    rest = rest.slice(length);
    while (/^(-|\d+[smh]?$)/.test(rest[0] ?? '')) rest.shift();
  }
}

export function programOf({ words }: SimpleCommand): string {
  return posix.basename(unwrap(words)[0] ?? '');
}

/** It looks at files, as `grep` or a linter does, and runs none of the project's code. */
export function onlyInspects(command: SimpleCommand): boolean {
  if (command.words.some((word) => /\$\(|`/.test(word))) return false;
  const program = programOf(command);
  return FILE_READER.test(program) || ANALYSER.test(program) || ANALYSER.test(`${program} ${unwrap(command.words)[1]}`);
}

export function runsTests(command: SimpleCommand): boolean {
  return RUNNER.test([programOf(command), ...unwrap(command.words).slice(1, 2), ''].join(' '));
}

export function doesNothing(command: SimpleCommand): boolean {
  return NO_OP.test(programOf(command)) && !command.words.some((word) => /\$\(|`/.test(word));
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
