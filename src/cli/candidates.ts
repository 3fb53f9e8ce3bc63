import { choicesOf } from '../config/keys.ts';
import type { Invocation } from '../system/invocation.ts';
import { type CommandInfo, commandsUnder } from '../views/help.ts';
import { SHELLS } from './setup/completion.ts';

type Candidate = [word: string, description?: string];

const FIXED_VALUES = new Map<string, readonly string[]>([
  ['format', ['text', 'json']],
  ['scope', ['project', 'user']],
  ['shell', SHELLS],
  ['category', choicesOf('profiles')],
  ['source', choicesOf('review_source.name')],
]);

/** What the last of `words`, which may be empty, could become. With none, a shell offers files. */
export async function candidatesFor(words: string[], all: CommandInfo[], invocation: Invocation): Promise<Candidate[]> {
  const current = words.at(-1) ?? '';
  // Bash splits `--spec=a` into three words, and leaves the cursor on the `=` of `--spec=`.
  const earlier = words.slice(0, -1).filter((word) => word !== '=');
  const [, flag, typed = current === '=' ? '' : current] = /^(--[\w-]+)=(.*)$/.exec(current) ?? [];
  const candidates = await allCandidates(flag ? [...earlier, flag] : earlier, typed, all, invocation);
  const matching = candidates.filter(([word]) => word.startsWith(typed) && /^[\w.@+:=/-]+$/.test(word));
  return flag ? matching.map(([word]) => [`${flag}=${word}`]) : matching;
}

async function allCandidates(
  earlier: string[],
  typed: string,
  all: CommandInfo[],
  invocation: Invocation,
): Promise<Candidate[]> {
  if (earlier[0] === 'help') return subcommands(earlier.slice(1), all);
  const named = all.filter(({ paths }) => paths.some((path) => `${earlier.join(' ')} `.startsWith(`${path} `)));
  const command = named.sort((a, b) => b.name.length - a.name.length)[0];
  const flags = command?.flags.filter(({ hidden }) => !hidden) ?? [];
  const awaited = flags.find(({ names }) => names.includes(earlier.at(-1) ?? ''))?.value;
  if (awaited) return valuesOf(awaited, invocation);
  if (typed.startsWith('-')) {
    const own = flags.flatMap(({ names, description }) => names.map((name): Candidate => [name, description]));
    return [...own, ['--help', 'Show options and examples']];
  }
  return [...subcommands(earlier, all), ...(await valuesOf(command?.operands[0]?.name ?? '', invocation))];
}

function subcommands(words: string[], all: CommandInfo[]): Candidate[] {
  const paths = commandsUnder(words, all).flatMap((info) => info.paths);
  return [...new Set(paths.flatMap((path) => path.split(' ')[words.length] ?? []))].map((word) => {
    const exact = all.find((info) => info.paths.includes([...words, word].join(' ')));
    return exact ? [word, exact.description] : [word];
  });
}

async function valuesOf(kind: string, invocation: Invocation): Promise<Candidate[]> {
  const fixed = FIXED_VALUES.get(kind);
  if (fixed || !['slug', 'run-id', 'agent'].includes(kind)) return (fixed ?? []).map((value) => [value]);
  const { namesOf } = await import('../workflows/setup/names.ts');
  return (await namesOf(kind, invocation)).map((name) => [name]);
}
