import { posix } from 'node:path';
import { parseSource } from '../../toolchains/syntax.ts';
import type { TestFile } from './test-file.ts';
import { contains, splice, type Token, textsOf, tokensIn } from './tokens.ts';

/** A source file as it was and as it is. A side is missing where the file is. */
export interface Versions {
  path: string;
  before?: string;
  after?: string;
}

/** The names that a proposal's source gave up and took on. A test may follow those, and no others. */
export interface NameChanges {
  gone: ReadonlySet<string>;
  arrived: ReadonlySet<string>;
}

export type Renames = ReadonlyMap<string, string>;

export async function nameChangesIn(files: readonly Versions[]): Promise<NameChanges> {
  const [gone, arrived] = [new Set<string>(), new Set<string>()];
  for (const { path, before, after } of files) {
    const [old, now] = [await namesIn(path, before), await namesIn(path, after)];
    for (const [name, count] of now) if (count > 0 && !old.has(name)) arrived.add(name);
    // A name as common as `get` may stay in use for something else, so it is enough that its declaration went.
    for (const [name, declared] of old) if (!now.has(name) || (declared > 1 && now.get(name) === 1)) gone.add(name);
  }
  return { gone, arrived };
}

/** Each name in a file, and in its path, with 2 where the file declares it and 1 where it only uses it. */
async function namesIn(path: string, text: string | undefined): Promise<Map<string, number>> {
  if (text === undefined) return new Map();
  const source = await parseSource(path, text);
  const names = new Map(wordsOfPath(path).map((word) => [word, 1]));
  for (const { text: name, role, node } of source ? tokensIn(source) : []) {
    if (role !== 'name') continue;
    const declares = /(declaration|definition|declarator|item|^method)$/.test(node.parent?.type ?? '');
    names.set(name, Math.max(names.get(name) ?? 1, declares ? 2 : 1));
  }
  return names;
}

export function wordsOfPath(path: string): string[] {
  return path.slice(0, path.length - posix.extname(path).length).split('/');
}

/** The names that the tests exchanged as the source did. One stands for another where it has the same neighbours. */
export function renamesIn(old: readonly Token[], now: readonly Token[], { gone, arrived }: NameChanges): Renames {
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

/** An old file under the new names. A string follows too where the new files spell it so, as the target of a mock must. */
export function renamed({ source, tokens, tests }: TestFile, renames: Renames, values: ReadonlySet<string>): string {
  const respell = (text: string): string => text.replace(/\w+/g, (word) => renames.get(word) ?? word);
  const titles = tests.flatMap(({ titleNode }) => titleNode ?? []);
  const edits = tokens.flatMap(({ text, role, node }) => {
    const follows =
      role === 'name' ? renames.has(text) : role === 'value' && !values.has(text) && values.has(respell(text));
    return follows && !titles.some((title) => contains(title, node)) ? [[node, respell(node.text)] as const] : [];
  });
  return splice(source.text, edits);
}
