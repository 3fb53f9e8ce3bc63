// What Roundfix writes into a repository is judged by that repository's checks, so it is written as Prettier and
// markdownlint want it by default.
import { fence } from '../system/text.ts';
import { codeSpan, codeSpans } from './code-spans.ts';

const WIDTH = 80;
const SPAN_OR_WORD = /([("']*`[^`\s](?:[^`]*[^`\s])?`[.,;:)"']*)(?= |$)|\S+/g;
const MARKUP = /[*<>[\]`\\|~${}@]|&.|:\/\/|www\.|(?<![a-z\d])_|_(?![a-z\d])/i;
/** A line may not start with what would open a list, a heading, a quote, a table or a fence. */
const BREAK = / (?![-+=:*_]+(?: |$)|\d+[.)](?: |$)|[#><|]|```|~~~)/g;
const UNLINTED = ' <!-- markdownlint-disable-line -->';

/** One line of outside text, which stays text: a word that Markdown would read as markup becomes code. */
export function asProse(line: string): string {
  return line.replace(SPAN_OR_WORD, (word, span: string | undefined) => {
    const bare = word.replaceAll('`', '');
    return span ?? (MARKUP.test(bare) ? codeSpan(bare) : bare || "'");
  });
}

/** `words` after `start`, broken into lines of which all but the first get `indent`. Code is never broken. */
export function wrapped(start: string, words: string, indent = ''): string {
  const spans = codeSpans(words);
  const gaps = [...words.matchAll(BREAK)].map(({ index }) => index);
  const breaks = gaps.filter((at) => !spans.some((span) => span.start < at && at < span.end));
  const lines = [start];
  for (const [index, end] of [...breaks, words.length].entries()) {
    const piece = words.slice((breaks[index - 1] ?? -1) + 1, end);
    const line = lines.pop() ?? '';
    const staysBeside = fitsALine(`${line} ${piece}`) || (index === 0 && ` ${piece}`.search(BREAK) !== 0);
    lines.push(...(staysBeside ? [`${line} ${piece}`] : [line, indent + piece]));
  }
  return lines.map((line) => (line.includes(' ', WIDTH - 1) ? line + UNLINTED : line)).join('\n');
}

export function fitsALine(text: string): boolean {
  return text.length <= WIDTH;
}

/** For a heading or a field, which is read back as one line. Only where it must, it tells markdownlint so. */
export function unbroken(text: string): string {
  return fitsALine(`## ${text}`) && !/[.,;:!#。，；：！]$/.test(text) ? text : text + UNLINTED;
}

/** The words that `unbroken` and `asProse` were given, less any backticks. */
export function plainWords(text: string): string {
  return text.replaceAll(UNLINTED, '').replaceAll('`', '');
}

/** A program's output in a fence, with no tab, no trailing space and no line too long. */
export function outputFence(output: string): string {
  const lines = output.replaceAll('\t', '  ').split('\n');
  const pieces = lines.flatMap((line) => line.match(/.{1,80}/gu) ?? '');
  return fence(pieces.map((piece) => piece.trimEnd()).join('\n'));
}
