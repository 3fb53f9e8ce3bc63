import { codeLines, isCode, squeeze, surplus } from './code-text.ts';
import { declaredTests, FOCUS_MARKER, linesOutside, SKIP_MARKER } from './declared-tests.ts';
import { isHarness, type Kind } from './file-kinds.ts';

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

const IMPORT =
  /^(import\b|from \S+ import\b|(pub )?use \w|using \w|require(_relative)?\b|package \w|\} from |(const|let|var) [^=]+= ?(await import|require)\(|"[\w./-]+"$)/;
const SUITE = /^((describe|suite|context)\b|class \w|(pub )?mod \w|#\[cfg\(test\)\]|['"]use strict|[\w]+,$)/;
const ASSERTION =
  /\b(assert|expect|should|require\.[A-Z]|t\.(is|ok|not|equal|same|deep|true|false|throws|Error|Fatal)|raises)/;
const LITERAL = /['"`]|\b(\d+|true|false|null|None|True|False)\b/;
const ENDS_THE_RUN = /exit|\btrap\b|\bTestMain\b/i;

/** Reads all of a proposal's edits together, since a test may move from one file to another. */
export function readEdits(edits: readonly JudgingEdit[]): Touched[] {
  const linesOf = (path: string, text = ''): string[] =>
    isCode(path, text) ? codeLines(path, text) : text.split('\n');
  const files = edits.map((edit) => ({
    edit,
    old: linesOf(edit.path, edit.before),
    now: linesOf(edit.path, edit.after),
  }));
  const tests = files.flatMap(({ now }) => declaredTests(now));
  const kept: Kept = {
    code: files.map(({ now }) => squeeze(now.join(''))).join('\n'),
    bodies: tests.map(({ body }) => squeeze(body.join(''))).join('\n'),
    running: new Set(tests.flatMap(({ title, skipped }) => (skipped ? [] : title))),
    titles: new Set(tests.map(({ title }) => title)),
  };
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
      ...(edit.kind === 'data' ? compareData(edit, old, now) : compareCode(edit, old, now, kept)),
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

/** All that the touched files hold afterwards, squeezed. */
interface Kept {
  code: string;
  bodies: string;
  titles: ReadonlySet<string>;
  running: ReadonlySet<string>;
}

type Reading = Pick<Touched, 'effect'> & Partial<Touched>;

function essence(lines: readonly string[]): string {
  return squeeze(lines.filter((line) => !IMPORT.test(line.trim())).join(''));
}

function compareData({ path, after }: JudgingEdit, old: string[], now: string[]): Reading {
  // A new snapshot or row comes with a new test, but a line added to a golden file changes what is expected.
  const grows = /\.(snap|ambr)$/.test(path) && surplus(old, now).length === 0;
  if (grows) return { effect: 'extended' };
  const loses = surplus(old, now).length > 0 || /golden|expected|approved/.test(path);
  return { effect: after === undefined ? 'removed' : 'edited', rewritten: loses ? [path] : [] };
}

function compareCode({ path, kind, after }: JudgingEdit, old: string[], now: string[], kept: Kept): Reading {
  const present = new Set(now.map(squeeze));
  const isLost = (line: string, haystack: string): boolean =>
    statesExpectation(line, kind) && !present.has(squeeze(line)) && !haystack.includes(trimClosers(squeeze(line)));
  const tests = declaredTests(old);
  const changed = tests.filter(({ body }) => !kept.bodies.includes(trimClosers(squeeze(body.join('')))));
  const weakened = changed.filter(
    (test) =>
      test.body.some((line) => isLost(line, `${kept.bodies}\n${kept.code}`)) || returnsEarly(test.title, old, now),
  );
  const dropped = tests.filter(({ title, skipped }) => {
    if (skipped || kept.running.has(title)) return false;
    // A test whose body lives on under another title was only renamed.
    return kept.titles.has(title) || changed.some((test) => test.title === title);
  });
  const [outsideBefore, outsideNow] = [linesOutside(old, tests), linesOutside(now, declaredTests(now))];
  const removed = surplus(outsideBefore, outsideNow).map((at) => outsideBefore[at] ?? '');
  const added = surplus(outsideNow, outsideBefore).map((at) => outsideNow[at] ?? '');
  const silences = added.some(
    (line) => SKIP_MARKER.test(line) && !outsideNow.includes(line.replace(/\.skip\w*/, '')) && removed.length > 0,
  );
  const rewritten = weakened.filter((test) => !dropped.includes(test)).map(({ title }) => title);
  if (silences || removed.some((line) => isLost(line, kept.code))) rewritten.push(path);

  const appended = tests.length === 0 && squeeze(now.join('')).startsWith(squeeze(old.join('')));
  const harmless = (line: string): boolean => (appended ? !ENDS_THE_RUN.test(line) : isScaffolding(line));
  const intact =
    changed.length + dropped.length + rewritten.length === 0 &&
    added.every(harmless) &&
    importsOnlyGrew(removed, added);
  const effect = after === undefined ? 'removed' : intact ? 'extended' : 'edited';
  return { effect, dropped: dropped.map(({ title }) => title), rewritten };
}

function statesExpectation(line: string, kind: Kind): boolean {
  const text = line.trim();
  if (IMPORT.test(text) || SUITE.test(text) || /timeout/i.test(text)) return false;
  return ASSERTION.test(text) || (kind === 'test' && LITERAL.test(text.replace(/(['"`])\1/, '')));
}

/** A bare `return` that is new in a test leaves its assertions standing, and unreached. */
function returnsEarly(title: string, old: readonly string[], now: readonly string[]): boolean {
  const returns = (lines: readonly string[]): number =>
    declaredTests(lines)
      .find((test) => test.title === title)
      ?.body.filter((line) => /\breturn( done\(\))?;?( \})?$|\bcatch\b|\bexcept\b/.test(line)).length ?? 0;
  return returns(now) > returns(old);
}

function isScaffolding(line: string): boolean {
  const text = line.trim();
  if (SKIP_MARKER.test(text) || FOCUS_MARKER.test(text)) return false;
  return IMPORT.test(text) || SUITE.test(text) || trimClosers(squeeze(text)) === '';
}

/** Every name and module that the removed lines had is still there: `{ add }` became `{ add, sub }`. */
function importsOnlyGrew(removed: readonly string[], added: readonly string[]): boolean {
  const wordsOf = (lines: readonly string[]): string[] => lines.join(' ').match(/[\w./@-]+/g) ?? [];
  const words = new Set(wordsOf(added));
  return removed.every(isScaffolding) && wordsOf(removed).every((word) => words.has(word));
}

function trimClosers(squeezed: string): string {
  let end = squeezed.length;
  while (end > 0 && '})]'.includes(squeezed.charAt(end - 1))) end--;
  return squeezed.slice(0, end);
}
