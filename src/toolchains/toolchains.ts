import { c } from './languages/c.ts';
import { dotnet } from './languages/dotnet.ts';
import { go } from './languages/go.ts';
import { jvm } from './languages/jvm.ts';
import { make } from './languages/make.ts';
import { node } from './languages/node.ts';
import { others } from './languages/others.ts';
import { php } from './languages/php.ts';
import { python } from './languages/python.ts';
import { ruby } from './languages/ruby.ts';
import { rust } from './languages/rust.ts';
import { shell } from './languages/shell.ts';
import type { Programs, Toolchain } from './toolchain.ts';

/** In the order in which a folder's check is looked for. */
export const TOOLCHAINS: readonly Toolchain[] = [
  node,
  make,
  rust,
  go,
  python,
  jvm,
  ruby,
  php,
  dotnet,
  c,
  shell,
  others,
];

type PatternIn<T> = { [Key in keyof T]-?: NonNullable<T[Key]> extends RegExp ? Key : never }[keyof T];

/** The toolchain whose pattern for a kind of file matches `path`. */
export function toolchainWith(kind: PatternIn<Toolchain>, path: string): Toolchain | undefined {
  return TOOLCHAINS.find((toolchain) => toolchain[kind]?.test(path));
}

/** The start of `line`, where that is one of any toolchain's programs of this kind. */
export function matchProgram(kind: PatternIn<Programs>, line: string): string | undefined {
  return TOOLCHAINS.map(({ programs }) => leadingWords(programs?.[kind], line)).find(Boolean);
}

/** Whether the command builds or checks and does nothing else, so that it is safe to run again. */
export function onlyChecks(line: string): boolean {
  const runners = TOOLCHAINS.flatMap((toolchain) => toolchain.runners ?? []);
  const isRunner = runners.some(({ program, takesJobs }) => !takesJobs && leadingWords(program, line));
  return isRunner || matchProgram('checks', line) !== undefined;
}

const anchored = new WeakMap<RegExp, RegExp>();

/** What `pattern` matches at the start of `line`, if that ends with a word. */
export function leadingWords(pattern: RegExp | undefined, line: string): string | undefined {
  if (pattern && !anchored.has(pattern)) anchored.set(pattern, new RegExp(`^(?:${pattern.source})(?= |$)`));
  return pattern && anchored.get(pattern)?.exec(line)?.[0];
}
