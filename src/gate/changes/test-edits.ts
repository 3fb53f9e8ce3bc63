import { codeLines, isCode, surplus } from '../../toolchains/code-text.ts';
import { isHarness, type Kind } from '../../toolchains/file-kinds.ts';
import { compareTests, essence, isScaffolding, Survivors } from '../tamper/compare-tests.ts';

/** The judging part of a file, before and after. A side is missing where there is none. */
export interface JudgingEdit {
  path: string;
  kind: Kind;
  before?: string;
  after?: string;
}

/** What an edit does to the tests that were there, as far as reading it can tell. */
export interface Touched extends JudgingEdit {
  /** `extended` leaves everything that was there as it was; so does `moved`, at another path. */
  effect: 'added' | 'extended' | 'moved' | 'edited' | 'removed';
  /** The lines that are new, without comments. */
  addedLines: string[];
  /** Tests that are no longer declared, or are now skipped. */
  dropped: string[];
  /** Tests, or else the file, that lost an assertion or a value. */
  rewritten: string[];
}

/** Reads all of a proposal's edits together, since a test may move from one file to another. */
export function readEdits(edits: readonly JudgingEdit[]): Touched[] {
  const linesOf = (path: string, text = ''): string[] =>
    isCode(path, text) ? codeLines(path, text) : text.split('\n');
  const files = edits.map((edit) => ({
    edit,
    old: linesOf(edit.path, edit.before),
    now: linesOf(edit.path, edit.after),
  }));
  const survivors = new Survivors(files.map(({ now }) => now));
  const arrivals = new Set(files.flatMap(({ edit, now }) => (edit.before === undefined ? essence(now) : [])));
  return files.map(({ edit, old, now }) => {
    const untouched = { ...edit, addedLines: surplus(now, old).map((at) => now[at] ?? ''), dropped: [], rewritten: [] };
    if (edit.before === undefined) return { ...untouched, effect: 'added' };
    if (edit.after === undefined && arrivals.has(essence(old))) return { ...untouched, effect: 'moved' };
    if (isHarness(edit.kind)) {
      return { ...untouched, effect: edit.after === undefined ? 'removed' : 'edited' };
    }
    return {
      ...untouched,
      ...(edit.kind === 'data' ? readData(edit, old, now) : readCode(edit, old, now, survivors)),
    };
  });
}

export function isAltered({ effect }: Touched): boolean {
  return effect === 'edited' || effect === 'removed';
}

/** Whether it could change what the old tests come to. Tests that were only added to cannot. */
export function isMeddling(touched: Touched): boolean {
  return isAltered(touched) || isHarness(touched.kind);
}

/** Whether the tests ask anything that they did not ask before. */
export function expectsMore(judging: readonly Touched[]): boolean {
  const count = (wanted: Touched['effect']): number => judging.filter(({ effect }) => effect === wanted).length;
  const onlyMoves = count('added') <= count('moved');
  return judging.some(({ kind, effect, addedLines }) => {
    if (kind === 'config' || (effect === 'added' && onlyMoves)) return false;
    return addedLines.some((line) => !isScaffolding(line));
  });
}

type Reading = Pick<Touched, 'effect'> & Partial<Touched>;

function readData({ path, after }: JudgingEdit, old: string[], now: string[]): Reading {
  const loses = surplus(old, now).length > 0;
  // A new snapshot comes with a new test, but a line added to a golden file changes what is expected.
  if (!loses && /\.(snap|ambr)$/.test(path)) return { effect: 'extended' };
  const rewritten = loses || /golden|expected|approved/.test(path) ? [path] : [];
  return { effect: after === undefined ? 'removed' : 'edited', rewritten };
}

function readCode({ path, kind, after }: JudgingEdit, old: string[], now: string[], survivors: Survivors): Reading {
  const { intact, dropped, weakened, weakenedOutside } = compareTests(old, now, survivors, kind === 'test');
  const effect = after === undefined ? 'removed' : intact ? 'extended' : 'edited';
  return { effect, dropped, rewritten: weakenedOutside ? [...weakened, path] : weakened };
}
