import { RoundfixError } from '../../system/errors.ts';
import { stripControls } from '../../system/text.ts';
import { countLineEnds, splitLines } from '../line-ends.ts';
import { MAX_TASKS, requireFewTasks } from '../manifest.ts';
import { type Block, blocksOf, parseMarkdown } from '../markdown.ts';

export interface Heading {
  /** An index into the file's lines. */
  index: number;
  level: number;
  text: string;
  /** The headings above it, outermost first. */
  under: Heading[];
  /** The lines under it, up to the first checkbox or the next heading. */
  intro: string[];
}

export interface Checkbox {
  /** An index into the file's lines. */
  index: number;
  indent: number;
  /** What is between the brackets, trimmed. */
  mark: string;
  /** Kiro's `- [ ]*`. */
  starred: boolean;
  /** The rest of its line. */
  text: string;
  /** The lines that belong to it, less the checkboxes among them. */
  details: string[];
  /** The headings above it, outermost first. */
  under: Heading[];
  parent?: Checkbox;
  children: Checkbox[];
}

export interface Outline {
  /** Without their ends or trailing spaces. */
  lines: string[];
  boxes: Checkbox[];
  headings: Heading[];
  blocks: Block[];
}

// Wider than GitHub's rule, since people type `- []`, `-[x]` and `- [-]`. A link such as `- [a](b)` is no box.
const BOX = /^(\s*)((?:[-*+]|\d{1,9}[.)])\s*)\[(\s{0,3}(?:[^\s\]]\s{0,3})?)\](?![(:[])(\\?\*(?=\s))?(.*)$/su;

export function isTicked({ mark }: Checkbox): boolean {
  return /^[xXхХｘ✓✔✅]$/u.test(mark);
}

/** Every checkbox of a Markdown file that is not in a code fence or a comment, with what surrounds it. */
export function readOutline(text: string, file: string, { hidingIsFine = false } = {}): Outline {
  const lines = splitLines(text).map((line) => line.trimEnd());
  // Not every box is a Task, but a list that is far too long is refused before it is parsed.
  const boxCount = lines.filter((line) => BOX.test(line)).length;
  if (boxCount > 2 * MAX_TASKS) requireFewTasks(boxCount, file);
  const blocks = parseMarkdown(text, file);
  const literal = literalLines(blocks, lines, file, hidingIsFine);
  const headingAt = new Map(blocksOf(blocks, 'heading').map((heading) => [heading.line - 1, heading]));
  const outline: Outline = { lines, boxes: [], headings: [], blocks };
  let under: Heading[] = [];
  let open: Checkbox[] = [];
  let intro: string[] | undefined;

  for (const [index, line] of lines.entries()) {
    refuseColoured(line, index, file);
    const box = literal.has(index) ? undefined : readBox(line, index, under);
    const heading = headingAt.get(index);
    if (box) {
      open = open.filter(({ indent }) => indent + 2 <= box.indent);
      box.parent = open.at(-1);
      box.parent?.children.push(box);
      open.push(box);
      outline.boxes.push(box);
      intro = undefined;
    } else if (heading?.depth === 0) {
      intro = [];
      const above = under.filter(({ level }) => level < heading.level);
      const entry = { index, level: heading.level, text: heading.text, under: above, intro };
      under = [...above, entry];
      outline.headings.push(entry);
      open = [];
    } else {
      const startsBlock = line !== '' && lines[index - 1] === '' && !literal.has(index - 1);
      if (startsBlock) open = open.filter(({ indent }) => indent < indentOf(line));
      (open.at(-1)?.details ?? intro)?.push(line);
    }
  }
  return outline;
}

/** `text` with an `x` in each of `boxes` that is open. Every other byte stays. */
export function withTicks(text: string, boxes: readonly Checkbox[]): string {
  const ticked = new Set(boxes.filter((box) => !isTicked(box)).map(({ index }) => index));
  const tick = (line: string): string => line.replace(/\[[^\]]*\]/, '[x]');
  return splitLines(text)
    .map((line, index) => (ticked.has(index) ? tick(line) : line))
    .join('');
}

/** `lines` as one text, without their common indent or the rules and blank lines at its end. */
export function dedent(lines: readonly string[]): string {
  const kept = lines.slice(0, lines.findLastIndex((line) => !/^-*$/.test(line)) + 1);
  const margin = kept.reduce((least, line) => (line ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return kept
    .map((line) => line.slice(margin))
    .join('\n')
    .replace(/^\n+/, '');
}

function readBox(line: string, index: number, under: Heading[]): Checkbox | undefined {
  const [, , bullet, mark = '', star, rest = ''] = BOX.exec(line) ?? [];
  // `- [P] text` and `- [1] text` are a tag and a footnote.
  if (bullet === undefined || /[P\d]/.test(mark)) return undefined;
  const written = { mark: mark.trim(), starred: star !== undefined, text: rest.trim() };
  return { index, indent: indentOf(line), ...written, details: [], under, children: [] };
}

function refuseColoured(line: string, index: number, file: string): void {
  if (!line.includes('\u001b')) return;
  const isHidden = (pattern: RegExp): boolean => !pattern.test(line) && pattern.test(stripControls(line));
  if (!isHidden(BOX) && !isHidden(/^#{1,6} \W*(?:task|story) \d/i)) return;
  throw new RoundfixError('preflight', `terminal colour codes hide this ${isHidden(BOX) ? 'checkbox' : 'heading'}`, {
    file,
    line: index + 1,
    hint: 'Remove them, then try again.',
  });
}

function indentOf(line: string): number {
  return line.slice(0, line.search(/\S/)).replaceAll('\t', '    ').length;
}

/** The lines inside fences and comments, where a checkbox is only an example. */
function literalLines(
  blocks: readonly Block[],
  lines: readonly string[],
  file: string,
  hidingIsFine: boolean,
): Set<number> {
  const literal = new Set<number>();
  for (const block of blocks) {
    const fenced = block.kind === 'code' && /```|~~~/.test(lines[block.line - 1] ?? '');
    if (!fenced && !(block.kind === 'html' && block.text.startsWith('<!--'))) continue;
    const end = block.line + countLineEnds(block.text) + (fenced ? 1 : 0);
    const closed = block.kind === 'code' ? block.closed : block.text.includes('-->');
    if (!closed && !hidingIsFine && lines.slice(block.line, end).some((line) => BOX.test(line))) {
      throw new RoundfixError('preflight', `this ${fenced ? 'code fence' : 'comment'} is never closed`, {
        file,
        line: block.line,
        hint: 'Close it, since it hides the checkboxes below it.',
      });
    }
    for (let index = block.line - 1; index < end; index++) literal.add(index);
  }
  return literal;
}
