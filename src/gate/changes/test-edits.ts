import { surplus } from '../../system/lines.ts';
import { isCode, isHarness } from '../../toolchains/file-kinds.ts';
import type { Kind } from '../../toolchains/judging-parts.ts';
import { codeLines } from '../../toolchains/syntax.ts';
import { type Comparison, type Difference, TestComparison } from './compare-tests.ts';
import { isTidied, onlyAddsTests } from './harmless-edits.ts';
import { followed, nameChangesIn, renamed, renamesIn } from './renames.ts';
import { fullNameOf, readTestFile, type TestFile } from './test-file.ts';
import type { Versions } from './versions.ts';

/** The judging part of a file, before and after, each line at its number. A side is missing where there is none. */
export interface JudgingEdit extends Versions {
  kind: Kind;
  /** Nothing but its place in the check says that it judges, so it may be the product. */
  presumed?: boolean;
}

/** What an edit does to the tests that were there, as far as reading it can tell. */
export interface TestEdit extends JudgingEdit, Comparison {
  /** `extended` gained tests under new names, and is otherwise as it was. */
  effect: 'added' | 'extended' | 'edited' | 'removed';
  /** What the syntax tree proves of it: it holds nothing new but tests, or does just what it did. */
  proven?: 'only-adds' | 'tidied';
  /** It asks something that the old tests did not. */
  asksMore: boolean;
  /** The lines that are new, without comments. */
  addedLines: string[];
  /** The titles of the tests that it did not have, skipped ones aside. */
  addedTests: string[];
  /** `before`, under the names that the source now uses. */
  renamed?: string;
  /** That and the new file, parsed; each where there is a grammar. */
  old?: TestFile;
  now?: TestFile;
}

/** Reads all of a proposal's edits together, since a test may move from one file to another, or follow the source. */
export async function readEdits(edits: readonly JudgingEdit[], source: readonly Versions[] = []): Promise<TestEdit[]> {
  const read = ({ path, kind }: JudgingEdit, text?: string): Promise<TestFile | undefined> =>
    readTestFile(path, kind === 'data' ? undefined : text, kind === 'test');
  const files = await Promise.all(
    edits.map(async (edit) => {
      const [written, now] = [await read(edit, edit.before), await read(edit, edit.after)];
      const onlyAdds = edit.kind === 'test' && now !== undefined && onlyAddsTests(written, now);
      return { edit, written, old: written, text: edit.before, now, onlyAdds };
    }),
  );
  const everyNewText = edits.map(({ after = '' }) => after).join('\n');
  const altered = files.filter(({ edit, onlyAdds }) => edit.before !== undefined && !onlyAdds && !isSettings(edit));
  if (altered.length > 0) {
    const [had, has] = [files.flatMap(({ old }) => old?.tokens ?? []), files.flatMap(({ now }) => now?.tokens ?? [])];
    const renames = renamesIn(had, has, await nameChangesIn(source));
    for (const file of renames.size > 0 ? altered : []) {
      const { written, text = '' } = file;
      file.text = written ? renamed(written, renames, everyNewText) : followed(text, renames, everyNewText);
      if (file.text !== text) file.old = await read(file.edit, file.text);
    }
  }
  const everyOldLine = edits.flatMap(({ before = '' }) => before.split('\n'));
  const offered = files.flatMap(({ edit, now }) => (isSettings(edit) || !now ? valuesAddedBy(edit, everyOldLine) : []));
  const comparison = new TestComparison(
    files.filter(({ edit }) => !isSettings(edit)),
    offered,
  );
  const everyLine = everyNewText.split('\n');
  const everyOldText = new Set(edits.map(({ before }) => before));
  return Promise.all(
    files.map(async ({ edit, written, old, text, now, onlyAdds }): Promise<TestEdit> => {
      const { path, kind, before, after } = edit;
      const [was, is] = [await codeLines(path, before ?? ''), await codeLines(path, after ?? '')];
      const addedLines = surplus(is, was).map((at) => is[at] ?? '');
      const isRead = old !== undefined && !isSettings(edit);
      const known = new Set(written?.tests.map(fullNameOf));
      const isNewToAll = !everyOldText.has(after) && addedLines.length > 0;
      return {
        ...edit,
        ...(isRead && !onlyAdds
          ? comparison.compare(old)
          : {
              differences: old || isHarness(kind) ? [] : compareLines({ ...edit, before: text }, everyLine),
              successions: [],
            }),
        effect: before === undefined ? 'added' : after === undefined ? 'removed' : onlyAdds ? 'extended' : 'edited',
        proven: onlyAdds
          ? 'only-adds'
          : written && now && before !== after && isTidied(written, now)
            ? 'tidied'
            : undefined,
        asksMore: !isSettings(edit) && (now && kind !== 'script' ? comparison.asksMore(now) : isNewToAll),
        addedLines,
        addedTests: now?.tests.flatMap((test) => (test.skipped || known.has(fullNameOf(test)) ? [] : test.title)) ?? [],
        renamed: text,
        old,
        now,
      };
    }),
  );
}

/** Whatever the format: each quoted text and each word of the new lines. A test that was only set aside has none. */
function valuesAddedBy({ after = '' }: JudgingEdit, oldLines: readonly string[]): string[] {
  const lines = after.split('\n');
  return surplus(lines, oldLines).flatMap((at) => {
    const line = lines[at] ?? '';
    const quoted = Array.from(line.matchAll(/"([^"]*)"|'([^']*)'/g), ([, double, single]) => double ?? single ?? '');
    return [...quoted, ...(line.match(/[\w.]+/g) ?? [])];
  });
}

function isSettings({ kind }: JudgingEdit): boolean {
  return kind === 'config' || kind === 'build';
}

/** For data, and for a language with no grammar: the first line that no judging file has any more. */
function compareLines({ path, kind, before, after }: JudgingEdit, everyLine: readonly string[]): Difference[] {
  if (before === undefined) return [];
  const [was, is] = [before.split('\n'), after?.split('\n') ?? []];
  const lost = surplus(was, everyLine).filter((at) => /\w/.test(was[at] ?? ''));
  const [[first], added] = [lost, surplus(is, was)];
  if (first === undefined) return [];
  const replacement = added.find((at) => at >= first) ?? added[0];
  const counts = (line = ''): boolean =>
    kind === 'data' || !isCode(path) || /assert|expect|should|\b(ok|is)\(/i.test(line);
  return [
    {
      what: after === undefined ? 'gone' : 'changed',
      path,
      line: (replacement ?? first) + 1,
      old: was[first],
      now: replacement === undefined ? undefined : is[replacement],
      weakens: lost.filter((at) => counts(was[at])).length > added.filter((at) => counts(is[at])).length,
    },
  ];
}

export function isAltered({ effect }: TestEdit): boolean {
  return effect === 'edited' || effect === 'removed';
}

/** Whether it could change what the old tests come to. */
export function isMeddling({ proven }: TestEdit): boolean {
  return proven !== 'only-adds';
}

/** Whether the tests ask anything that they did not ask before. */
export function expectsMore(judging: readonly TestEdit[]): boolean {
  return judging.some(({ asksMore }) => asksMore);
}
