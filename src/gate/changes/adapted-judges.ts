import { posix } from 'node:path';
import type { TreeEdits, TreeEntry } from '../../git/trees.ts';
import { isHarness } from '../../toolchains/file-kinds.ts';
import { withSourceEdits } from './build-files.ts';
import { wordsIn } from './imports.ts';
import { nameChangesIn, wordsOfPath } from './renames.ts';
import type { SplitChanges } from './split-changes.ts';
import type { TestEdit } from './test-edits.ts';
import type { TestFile } from './test-file.ts';
import { splice, textsOf } from './tokens.ts';
import type { Versions } from './versions.ts';

type Edits = Map<string, string | Uint8Array | TreeEntry | undefined>;

/**
 * The old judging files, brought up to date with what the source renamed, moved or added to its build, as edits to
 * the new tree. Undefined where the source did none of that to them.
 */
export async function adaptedJudges(split: SplitChanges): Promise<TreeEdits | undefined> {
  const edits: Edits = new Map(split.toSourceOnly);
  let adapted = false;
  for (const edit of split.judging) {
    const { path, kind, before, after, old, renamed, successions } = edit;
    const home = after === undefined ? split.judging.find((other) => other.path === successions[0]?.heir?.path) : edit;
    let text = kind === 'build' && before && after ? withSourceEdits(before, after) : renamed;
    if (
      old &&
      home?.now &&
      !split.source.some((file) => file.path === path) &&
      (await followsSource(old, home.now, split.sourceVersions))
    )
      text = withImportsOf(home.now, old);
    if (text === undefined || text === before) continue;
    adapted = true;
    // Imports are written for the place of their file.
    if (home && home !== edit && home.effect === 'added') edits.set(path, undefined).set(home.path, text);
    else edits.set(path, split.withJudgingPart(path, text));
  }
  // The new imports may name a helper that came with them.
  for (const { path, kind, effect } of split.judging) if (effect === 'added' && kind === 'support') edits.delete(path);
  return adapted ? edits : undefined;
}

/** The old settings, scripts and data under the new tests, as edits to the new tree. */
export function oldHarness(split: SplitChanges, adapted: TreeEdits | undefined): TreeEdits {
  const counts = ({ kind, effect }: TestEdit): boolean => isHarness(kind) || (kind === 'data' && effect === 'edited');
  const paths = new Set(split.judging.filter(counts).map(({ path }) => path));
  return new Map([...(adapted ?? split.toSourceOnly)].filter(([path]) => paths.has(path)));
}

/** Whether the imports turned from a source file that is gone, or that gave up a name the tests use, to one that changed. */
async function followsSource(old: TestFile, now: TestFile, source: readonly Versions[]): Promise<boolean> {
  const [had, has] = [wordsIn(old.imports), wordsIn(now.imports)];
  const used = textsOf(old.tokens, 'name');
  const isNamed = ({ path }: Versions, words: ReadonlySet<string>): boolean =>
    words.has(posix.basename(path).split('.')[0] ?? '') || words.has(wordsOfPath(path).at(-2) ?? '');
  if (old.imports.map(({ text }) => text).join() === now.imports.map(({ text }) => text).join()) return false;
  for (const file of source.filter((each) => isNamed(each, had))) {
    const { gone } = await nameChangesIn([file]);
    const gaveUp = file.after === undefined || used.some((name) => gone.has(name));
    if (gaveUp && source.some((other) => other !== file && other.after !== undefined && isNamed(other, has)))
      return true;
  }
  return false;
}

function withImportsOf(now: TestFile, old: TestFile): string {
  const imports = now.imports.filter(({ parent }) => parent?.parent === null).map(({ text }) => text);
  const replaced = old.imports.filter(({ parent }) => parent?.parent === null);
  return splice(
    old.source.text,
    replaced.map((node, at) => [node, at === 0 ? imports.join('\n') : '']),
  );
}
