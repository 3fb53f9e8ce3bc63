import { RoundfixError } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { codeSpan } from '../code-spans.ts';
import { splitLines, withLineEndsOf } from '../line-ends.ts';
import { blocksOf } from '../markdown.ts';
import { type Checkbox, dedent, isTicked, readOutline, withTicks } from '../task-lists/checkboxes.ts';
import { isChore, isForPerson } from '../task-lists/wording.ts';
import { fitsALine, wrapped } from '../tidy-markdown.ts';

export interface Criterion {
  /** In upper case, such as `AC-01`. */
  id: string;
  /** As written, with the lines under it. */
  text: string;
  done: boolean;
  box: Checkbox;
}

const CRITERIA = /^\W*acceptance criteria/i;
const ID = /^[*_`]{0,2}(AC[-_]?\d+(?:\.\d+)*[a-z]?)(?![a-z\d])[*_`:：.)–—\s-]{0,12}/i;

/** The acceptance criteria of a feature doc. It refuses a doc in which one could be overlooked. */
export function readCriteria(written: string, file: string): Criterion[] {
  const text = withIds(written, file);
  const refuse = (message: string, line?: number): never => {
    const hint =
      'Write each criterion as `- [ ] what must be true`, and give an id such as `AC-01:` to all or to none.';
    throw new RoundfixError('preflight', message, { file, line, hint });
  };
  const { boxes, blocks } = readOutline(text, file);
  const criteria = new Map<string, Criterion>();
  for (const box of boxes) {
    const [label = '', number] = ID.exec(box.text) ?? [];
    const id = number?.toUpperCase();
    if (id === undefined) {
      const listed = !box.parent && box.children.length === 0 && CRITERIA.test(box.under.at(-1)?.text ?? '');
      if (listed && !isChore(box.text) && !isForPerson(box.text))
        refuse('this acceptance criterion has no id', box.index + 1);
      continue;
    }
    const twin = criteria.get(numberOf(id));
    if (twin) refuse(`duplicate id ${id}, which line ${twin.box.index + 1} has too`, box.index + 1);
    const parts = box.children.filter((child) => !ID.test(child.text)).map((child) => `- ${child.text}`);
    const lines = [box.text.slice(label.length), dedent(box.details), ...parts].filter(Boolean);
    criteria.set(numberOf(id), { id, text: lines.join('\n'), done: isTicked(box), box });
  }
  for (const item of blocksOf(blocks, 'item')) {
    const [label, id] = ID.exec(item.text) ?? [];
    if (id && label?.includes(':') && !criteria.has(numberOf(id))) refuse(`${id} has no checkbox`, item.line);
  }
  return criteria.size > 0 ? [...criteria.values()] : refuse('there are no acceptance criteria');
}

/** A plain checklist with an id in each of its criteria, in the order written. A doc that has any id is left as it is. */
export function withIds(text: string, file: string): string {
  const { boxes } = readOutline(text, file);
  if (boxes.some((box) => ID.test(box.text))) return text;
  const leaves = boxes.filter((box) => box.children.length === 0 && box.text !== '');
  const listed = leaves.filter(({ under }) => under.some((heading) => CRITERIA.test(heading.text)));
  const criteria = (listed.length > 0 ? listed : leaves).filter((box) => !isChore(box.text) && !isForPerson(box.text));
  const lines = splitLines(text);
  for (const [position, { index, text: words }] of criteria.entries()) {
    const line = lines[index] ?? '';
    const at = line.lastIndexOf(words);
    const start = `${line.slice(0, at)}AC-${String(position + 1).padStart(2, '0')}:`;
    const numbered = fitsALine(line.trimEnd())
      ? wrapped(start, words, line.slice(0, at).replace(/\S/g, ' '))
      : `${start} ${words}`;
    lines[index] = withLineEndsOf(text, numbered) + line.slice(at + words.length);
  }
  return lines.join('');
}

/** `text` with those criteria ticked, each followed by the names of its tests. Every other byte stays. */
export function tickCriteria(written: string, tests: ReadonlyMap<string, readonly string[]>, file: string): string {
  const text = withIds(written, file);
  const met = readCriteria(text, file).filter(({ id }) => tests.has(id));
  const lines = splitLines(tickOnly(text, [...tests.keys()], file));
  for (const { id, box } of met) {
    const continued = [...box.details, ''].findIndex((line) => !/^\s+[^\s*+`~>|-]/.test(line));
    const at = box.index + (box.children.length > 0 ? 0 : continued);
    const line = lines[at] ?? '';
    const names = (tests.get(id) ?? []).map((name) => codeSpan(oneLine(name, 200)));
    const [words, proof] = [line.trimEnd(), `(tests: ${names.join(', ')})`];
    const indent = (/^\s*(?:\S+ +\[.\] )?/.exec(words)?.[0] ?? '').replace(/\S/g, ' ');
    // A doc whose own lines are long keeps them so.
    const edited = fitsALine(words) ? wrapped(words, proof, indent) : `${words} ${proof}`;
    lines[at] = withLineEndsOf(text, edited) + line.slice(words.length);
  }
  return lines.join('');
}

/** What every spelling of one id has in common: `AC-01` and `ac1` are both `1`. */
export function numberOf(id: string): string {
  return id.toUpperCase().replace(/^AC[-_]?0*(?=\d)/, '');
}

export function citesAny(text: string): boolean {
  return /(?:(?<![a-z])|(?<=test))ac[-_ ]?\d/i.test(text);
}

/** Whether `text` names the criterion, as prose or a test's name may: `AC-01`, `ac_1`, `TestAC01`. */
export function cites(text: string, id: string): boolean {
  const number = numberOf(id).replaceAll('.', '[._]');
  return new RegExp(`(?:(?<![a-z])|(?<=test))ac[-_ ]?0{0,4}${number}(?!\\d|\\.\\d|[a-z]\\b)`, 'i').test(text);
}

/** `text` with those criteria ticked, and nothing added. */
export function tickOnly(text: string, ids: readonly string[], file: string): string {
  const boxes = readCriteria(text, file).flatMap(({ id, box }) => (ids.includes(id) ? [box] : []));
  return withTicks(withIds(text, file), boxes);
}
