import { posix } from 'node:path';
import { commentsIn, parseSource } from '../../toolchains/syntax.ts';
import type { TestFile } from './test-file.ts';
import { contains, splice, type Token, textsOf, tokensIn } from './tokens.ts';
import type { Versions } from './versions.ts';

/** The names that a proposal's source gave up and took on. A test may follow those, and no others. */
interface NameChanges {
  gone: ReadonlySet<string>;
  arrived: ReadonlySet<string>;
  /** The source's own tokens. */
  old: Token[];
  now: Token[];
}

export type Renames = ReadonlyMap<string, string>;

const DECLARATION = /(declaration|definition|declarator|item|^method)$/;

export async function nameChangesIn(files: readonly Versions[]): Promise<NameChanges> {
  const [gone, arrived] = [new Set<string>(), new Set<string>()];
  const tokens: Token[][][] = [];
  for (const { path, before, after } of files) {
    const [was, is] = [await tokensOfFile(path, before), await tokensOfFile(path, after)];
    const [old, now] = [namesIn(path, was), namesIn(path, is)];
    for (const name of now.keys()) if (!old.has(name)) arrived.add(name);
    // A name as common as `get` may stay in use for something else, so it is enough that its declaration went.
    for (const [name, declared] of old) if (!now.has(name) || (declared && !now.get(name))) gone.add(name);
    tokens.push([was ?? [], is ?? []]);
  }
  return { gone, arrived, old: tokens.flatMap(([was = []]) => was), now: tokens.flatMap(([, is = []]) => is) };
}

async function tokensOfFile(path: string, text: string | undefined): Promise<Token[] | undefined> {
  const source = text === undefined ? undefined : await parseSource(path, text);
  return source && tokensIn(source);
}

/** Each name in a file, and in its path, with whether the file declares it. */
function namesIn(path: string, tokens: readonly Token[] | undefined): Map<string, boolean> {
  const names = new Map(tokens ? wordsOfPath(path).map((word) => [word, false]) : []);
  for (const { text, role, node } of tokens ?? []) {
    if (role === 'name') names.set(text, names.get(text) || DECLARATION.test(node.parent?.type ?? ''));
  }
  return names;
}

export function wordsOfPath(path: string): string[] {
  return path.slice(0, path.length - posix.extname(path).length).split('/');
}

/** The names that the tests exchanged as the source did. Those that no test's code has are for doctests and snapshots. */
export function renamesIn(old: readonly Token[], now: readonly Token[], source: NameChanges): Renames {
  const used = new Set(textsOf(old, 'name'));
  const others = [...exchanged(source.old, source.now, source)].filter(([name]) => !used.has(name));
  return new Map([...others, ...exchanged(old, now, source)]);
}

/** One name stands for another where it has the same neighbours. */
function exchanged(old: readonly Token[], now: readonly Token[], { gone, arrived }: NameChanges): Renames {
  const [had, has] = [new Set(textsOf(old, 'name')), new Set(textsOf(now, 'name'))];
  const changed = (name: string): boolean => gone.has(name) || arrived.has(name);
  const placesOf = (tokens: readonly Token[], wanted: (name: string) => boolean): Map<string, Set<string>> => {
    const places = new Map<string, Set<string>>();
    tokens.forEach(({ text, role }, at) => {
      if (role !== 'name' || !wanted(text)) return;
      const around = tokens.slice(Math.max(0, at - 2), at + 4).map((each) => (changed(each.text) ? '_' : each.text));
      places.set(text, (places.get(text) ?? new Set()).add(around.join(' ')));
    });
    return places;
  };
  const candidates = placesOf(now, (name) => arrived.has(name) && !had.has(name));
  const renames = new Map<string, string>();
  for (const [name, places] of placesOf(old, (each) => gone.has(each) && (!has.has(each) || !arrived.has(each)))) {
    const scored = [...candidates].map(([other, its]) => ({
      other,
      shared: [...its].filter((place) => places.has(place)).length,
    }));
    const [best] = scored.sort((a, b) => b.shared - a.shared);
    if (best && best.shared > 0) renames.set(name, best.other);
  }
  return renames;
}

/** An old file under the new names. Strings and comments follow where `after`, the new files' text, spells them so. */
export function renamed({ source, tokens, tests }: TestFile, renames: Renames, after: string): string {
  const titles = tests.flatMap(({ titleNode }) => titleNode ?? []);
  const code = tokens.flatMap(({ text, role, node }) => {
    const now =
      role === 'name' ? (renames.get(text) ?? text) : role === 'value' ? followed(node.text, renames, after) : text;
    return role === 'syntax' || now === node.text || titles.some((title) => contains(title, node))
      ? []
      : [[node, now] as const];
  });
  const comments = commentsIn(source).map((node) => [node, followed(node.text, renames, after)] as const);
  return splice(source.text, [...code, ...comments]);
}

/** Text that is no code, with the new names in each line that `after` has with them. */
export function followed(text: string, renames: Renames, after: string): string {
  return text.replace(/.+/g, (line) => {
    const respelt = line.replace(/\w+/g, (word) => renames.get(word) ?? word);
    return respelt !== line && after.includes(respelt.trim()) ? respelt : line;
  });
}
