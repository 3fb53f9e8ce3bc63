import { surplus } from '../../system/lines.ts';
import { oneLine, someOf } from '../../system/text.ts';
import type { Difference } from '../changes/compare-tests.ts';
import type { TestEdit } from '../changes/test-edits.ts';
import { isNamed } from './test-names.ts';

const SHOWN = 3;
/** What stands for the text of a file that is binary, or too large to read. */
const OBJECT_ID = /^"[\da-f]{40,64}"$/;

/** Each with its file, line and test, and what it expected beside what it expects. */
export function describeDifferences(differences: readonly Difference[]): string {
  return listed([...new Set(differences.map(describeDifference))]);
}

/** For edits in which no expectation changed: the line of each that names one of `tests`, or else the first that changed. */
export function describeEdits(edits: readonly TestEdit[], tests: readonly string[] = []): string {
  return listed(edits.map((edit) => describeEdit(edit, tests)));
}

export function namesTest(line: string, tests: readonly string[]): boolean {
  return line.split(/[^\w.-]+/).some((word) => word !== '' && tests.includes(word));
}

/** The tests that fail without an edit. Nothing, where the differences that follow name them all. */
export function describeFailing(names: readonly string[], differences: readonly Difference[]): string {
  const shown = differences.slice(0, SHOWN);
  if (names.every((name) => shown.some(({ test = '' }) => isNamed(name, test)))) return '';
  return `, without which ${describeTests(names)} ${new Set(names).size > 1 ? 'fail' : 'fails'}`;
}

export function describeTests(names: readonly string[]): string {
  const titles = [...new Set(names)].map((name) => `"${oneLine(name, 80)}"`);
  return someOf(titles, SHOWN);
}

export function listed(notes: readonly string[]): string {
  return [...notes.slice(0, SHOWN), ...(notes.length > SHOWN ? [`and ${notes.length - SHOWN} more`] : [])].join('; ');
}

function describeDifference({ what, path, line, test, old, now }: Difference): string {
  const place = test === undefined ? `${path}:${line}` : `${path}:${line} "${oneLine(test, 80)}"`;
  if (what === 'gone')
    return test === undefined ? `${path} is gone` : `${place} is gone${old ? `, and expected ${quoted(old)}` : ''}`;
  if (OBJECT_ID.test(old ?? '') && line === 1) return `${path} changed, and is not text`;
  if (what === 'skipped')
    return `${place} is now skipped by ${quoted(now)}${old ? `, and expected ${quoted(old)}` : ''}`;
  if (what === 'disarmed') return `${place} can no longer fail on ${quoted(old)}`;
  return now === undefined ? `${place} no longer expects ${quoted(old)}` : `${place} expected ${sideBySide(old, now)}`;
}

function describeEdit({ path, before, after, now }: TestEdit, tests: readonly string[]): string {
  if (before === undefined || after === undefined) return `${path} is ${before === undefined ? 'new' : 'gone'}`;
  if (OBJECT_ID.test(before) || OBJECT_ID.test(after)) return `${path} changed, and is not text`;
  const [was, is] = [before.split('\n'), after.split('\n')];
  const isImport = (at: number): boolean => now?.imports.some(({ startPosition }) => startPosition.row === at) ?? false;
  const isNewTest = (at: number): boolean =>
    now?.tests.some(({ start, end, title }) => start <= at && at < end && !before.includes(title)) ?? false;
  const changed = [surplus(was, is), surplus(is, was).filter((at) => !isNewTest(at))];
  const naming = [was, is].map((lines, side) => changed[side]?.filter((at) => namesTest(lines[at] ?? '', tests)) ?? []);
  const [[lost] = [], fresh = []] = naming.flat().length > 0 ? naming : changed;
  const added = fresh.find((at) => !isImport(at)) ?? fresh[0];
  // The judging part of a manifest is written out anew, so its lines are not the file's.
  const place = (at: number): string => (/(package|composer)\.json$/.test(path) ? path : `${path}:${at + 1}`);
  if (added === undefined)
    return lost === undefined ? `${path} changed` : `${place(lost)} no longer has ${quoted(was[lost])}`;
  if (lost === undefined || Math.abs(lost - added) > 3) return `${place(added)} now has ${quoted(is[added])}`;
  return `${place(added)} had ${sideBySide(was[lost], is[added])}`;
}

/** Two long texts are shown from just before where they part. */
function sideBySide(old = '', now = ''): string {
  const [one, other] = [oneLine(old, 2000), oneLine(now, 2000)];
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  const shown = (text: string): string => quoted(same > 70 ? `…${text.slice(same - 40)}` : text);
  return `${shown(one)}, and now ${shown(other)}`;
}

function quoted(code = ''): string {
  return `\`${oneLine(code, 100)}\``;
}
