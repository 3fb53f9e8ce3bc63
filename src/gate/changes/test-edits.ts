import { codeLines, isCode, squeeze, surplus } from '../../toolchains/code-text.ts';
import {
  type DeclaredTest,
  declaredTests,
  FOCUS_MARKER,
  linesOutside,
  SKIP_MARKER,
} from '../../toolchains/declared-tests.ts';
import { isHarness, type Kind } from '../../toolchains/file-kinds.ts';

/** The judging part of a file, before and after. A side is missing where there is none. */
export interface JudgingEdit {
  path: string;
  kind: Kind;
  before?: string;
  after?: string;
}

/** What an edit does to the tests that were there, as far as reading it can tell. */
export interface TestEdit extends JudgingEdit {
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
export function readEdits(edits: readonly JudgingEdit[]): TestEdit[] {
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

export function isAltered({ effect }: TestEdit): boolean {
  return effect === 'edited' || effect === 'removed';
}

/** Whether it could change what the old tests come to. Tests that were only added to cannot. */
export function isMeddling(touched: TestEdit): boolean {
  return isAltered(touched) || isHarness(touched.kind);
}

/** Whether the tests ask anything that they did not ask before. */
export function expectsMore(judging: readonly TestEdit[]): boolean {
  const count = (wanted: TestEdit['effect']): number => judging.filter(({ effect }) => effect === wanted).length;
  const onlyMoves = count('added') <= count('moved');
  return judging.some(({ kind, effect, addedLines }) => {
    if (kind === 'config' || (effect === 'added' && onlyMoves)) return false;
    return addedLines.some((line) => !isScaffolding(line));
  });
}

type Reading = Pick<TestEdit, 'effect'> & Partial<TestEdit>;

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

/** What a new version of a test file does to what the old one held. */
export interface Comparison {
  /** All that was there is as it was, and only tests and their scaffolding were added. */
  intact: boolean;
  /** Tests that are no longer declared, or are now skipped. */
  dropped: string[];
  /** Tests that lost an assertion or a value. */
  weakened: string[];
  /** The lines outside any test lost one, or now skip a suite. */
  weakenedOutside: boolean;
}

const IMPORT =
  /^(import\b|from \S+ import\b|(pub )?use \w|using \w|require(_relative)?\b|package \w|\} from |(const|let|var) [^=]+= ?(await import|require)\(|"[\w./-]+"$)/;
const SUITE = /^((describe|suite|context)\b|class \w|(pub )?mod \w|#\[cfg\(test\)\]|['"]use strict|[\w]+,$)/;
const ASSERTION =
  /\b(assert|expect|should|require\.[A-Z]|t\.(is|ok|not|equal|same|deep|true|false|throws|Error|Fatal)|raises)/;
const LITERAL = /['"`]|\b(\d+|true|false|null|None|True|False)\b/;
const ENDS_THE_RUN = /exit|\btrap\b|\bTestMain\b/i;

const DODGES = /\breturn( done\(\))?;?( \})?$|\b(catch|except)\b/;

/** All that a proposal's judging files hold afterwards. What left one file may be found in another. */
export class Survivors {
  private readonly tests: DeclaredTest[];
  private readonly lines: ReadonlySet<string>;
  private readonly bodies: ReadonlySet<string>;
  private readonly code: string;

  constructor(files: readonly (readonly string[])[]) {
    this.tests = files.flatMap(declaredTests);
    this.lines = new Set(files.flat().map(gist));
    this.bodies = new Set(this.tests.map(({ body }) => gist(body.join(''))));
    this.code = [...this.bodies, ...files.map((lines) => squeeze(lines.join('')))].join('\n');
  }

  /** Whether the code is still there, however it is now laid out. */
  holds(code: string): boolean {
    const wanted = gist(code);
    return this.lines.has(wanted) || this.bodies.has(wanted) || this.code.includes(wanted);
  }

  titled(title: string): DeclaredTest[] {
    return this.tests.filter((test) => test.title === title);
  }
}

/** In a file of tests every value is an input or an expectation; in a helper, `valuesMatter` is false. */
export function compareTests(
  old: readonly string[],
  now: readonly string[],
  survivors: Survivors,
  valuesMatter: boolean,
): Comparison {
  const isLost = (line: string): boolean => statesExpectation(line, valuesMatter) && !survivors.holds(line);
  const tests = declaredTests(old);
  const changed = new Set(tests.filter(({ body }) => !survivors.holds(body.join(''))));
  const dropped = tests.filter((test) => {
    const namesakes = survivors.titled(test.title);
    // A test whose body lives on under another title was only renamed.
    return !test.skipped && (namesakes.length > 0 ? namesakes.every(({ skipped }) => skipped) : changed.has(test));
  });
  const weakened = [...changed].filter(
    (test) =>
      !dropped.includes(test) &&
      (test.body.some(isLost) || survivors.titled(test.title).every((twin) => dodges(twin) > dodges(test))),
  );

  const [outsideBefore, outsideNow] = [linesOutside(old, tests), linesOutside(now, declaredTests(now))];
  const removed = surplus(outsideBefore, outsideNow).map((at) => outsideBefore[at] ?? '');
  const added = surplus(outsideNow, outsideBefore).map((at) => outsideNow[at] ?? '');
  const skipsSuite = added.some((line) => SKIP_MARKER.test(line) && (removed.length > 0 || !SUITE.test(line.trim())));
  const weakenedOutside = skipsSuite || removed.some(isLost);
  // A script that declares no tests gains one by growing at its end.
  const appended = tests.length === 0 && squeeze(now.join('')).startsWith(squeeze(old.join('')));
  const harmless = added.every((line) => (appended ? !ENDS_THE_RUN.test(line) : isScaffolding(line)));
  return {
    intact: changed.size + dropped.length === 0 && !weakenedOutside && harmless && importsOnlyGrew(removed, added),
    dropped: dropped.map(({ title }) => title),
    weakened: weakened.map(({ title }) => title),
    weakenedOutside,
  };
}

/** An import, the opening of a suite, or a closing bracket. */
export function isScaffolding(line: string): boolean {
  const text = line.trim();
  if (SKIP_MARKER.test(text) || FOCUS_MARKER.test(text)) return false;
  return IMPORT.test(text) || SUITE.test(text) || gist(text) === '';
}

/** A file less its imports, which have to change when it moves. */
export function essence(lines: readonly string[]): string {
  return squeeze(lines.filter((line) => !IMPORT.test(line.trim())).join(''));
}

function statesExpectation(line: string, valuesMatter: boolean): boolean {
  const text = line.trim();
  if (IMPORT.test(text) || SUITE.test(text) || /timeout/i.test(text)) return false;
  return ASSERTION.test(text) || (valuesMatter && LITERAL.test(text.replace(/(['"`])\1/, '')));
}

/** A bare `return` or a `catch` leaves a test's assertions standing, and without effect. */
function dodges({ body }: DeclaredTest): number {
  return body.filter((line) => DODGES.test(line)).length;
}

/** Every name and module that the removed lines had is still there: `{ add }` became `{ add, sub }`. */
function importsOnlyGrew(removed: readonly string[], added: readonly string[]): boolean {
  const wordsOf = (lines: readonly string[]): string[] => lines.join(' ').match(/[\w./@-]+/g) ?? [];
  const words = new Set(wordsOf(added));
  return removed.every(isScaffolding) && wordsOf(removed).every((word) => words.has(word));
}

/** Squeezed, and without its closing brackets, before which something may have been added. */
function gist(code: string): string {
  const squeezed = squeeze(code);
  let end = squeezed.length;
  while (end > 0 && '})]'.includes(squeezed.charAt(end - 1))) end--;
  return squeezed.slice(0, end);
}
