import { bodyOffset } from './frontmatter.ts';
import { countLineEnds, lineEndOf, splitLines, withLineEndsOf } from './line-ends.ts';
import { type Block, type BlockOf, readBlocks } from './markdown-blocks.ts';

export type { Block, BlockOf };

/** The name of a Markdown file. */
export const MARKDOWN = /\.(?:md|markdown)$/i;

/** The blocks of a Markdown file in order, less its frontmatter. Lines count from the top of the file. */
export function parseMarkdown(text: string, file: string): Block[] {
  const start = bodyOffset(text, file);
  return readBlocks(text.slice(start), file, 1 + countLineEnds(text.slice(0, start)));
}

export function blocksOf<Kind extends Block['kind']>(blocks: readonly Block[], kind: Kind): BlockOf<Kind>[] {
  return blocks.filter((block): block is BlockOf<Kind> => block.kind === kind);
}

/** What lies under every `## <title>`, in any letter case; undefined where there is no such heading. */
export function section(blocks: readonly Block[], title: string): Block[] | undefined {
  let found: Block[] | undefined;
  let inside = false;
  for (const block of blocks) {
    if (opensSection(block)) {
      inside = isTitled(block, title);
      if (inside) found ??= [];
    } else if (inside) found?.push(block);
  }
  return found;
}

/** The text under the last `## <title>`, trimmed, with LF line ends. */
export function sectionText(text: string, title: string, file: string): string | undefined {
  const lines = splitLines(text);
  const range = sectionRange(parseMarkdown(text, file), title, lines);
  return range && lines.slice(range.content, range.end).join('').replace(/\r\n?/g, '\n').trim();
}

/** `text` with `content` under its last `## <title>`, which is appended where there is none. All else stays. */
export function withSection(text: string, title: string, content: string, file: string): string {
  const lines = splitLines(text);
  const range = sectionRange(parseMarkdown(text, file), title, lines);
  if (!range) return appendSection(text, title, content);
  const rest = lines.slice(range.end).join('');
  const written = `## ${title}\n\n${contained(content)}\n${rest ? '\n' : ''}`;
  return lines.slice(0, range.start).join('') + withLineEndsOf(text, written) + rest;
}

/** `text` with one more section at its end, after a blank line. */
export function appendSection(text: string, title: string, content: string): string {
  const end = lineEndOf(text);
  const gap = text === '' || text.endsWith(end + end) ? '' : text.endsWith(end) ? end : end + end;
  return text + gap + withLineEndsOf(text, `## ${title}\n\n${contained(content)}\n`);
}

/** Headings and labels are compared by this: lower case, without emphasis or a closing colon. */
export function plainLabel(text: string): string {
  const words = text.replace(/[*`]/g, '').trim().replace(/\s+/g, ' ');
  return words
    .replace(/^__?|_?_$|:$/g, '')
    .trim()
    .toLowerCase();
}

/** Outside text is quoted where it would open a section of its own, or swallow the next one. */
function contained(content: string): string {
  const text = content.replace(/\r\n?/g, '\n').trim();
  const [first] = readBlocks(`${text}\n\n## next`, 'the new section').filter(opensSection);
  return first?.line === countLineEnds(text) + 3 ? text : text.replace(/^/gm, '> ');
}

function opensSection(block: Block): block is BlockOf<'heading'> {
  return block.kind === 'heading' && block.level <= 2 && block.depth === 0;
}

function isTitled(heading: BlockOf<'heading'>, title: string): boolean {
  return heading.level === 2 && plainLabel(heading.text) === title.toLowerCase();
}

/** Indexes into `lines`: the heading, the line after it, and the next section. */
function sectionRange(
  blocks: readonly Block[],
  title: string,
  lines: readonly string[],
): { start: number; content: number; end: number } | undefined {
  const headings = blocks.filter(opensSection);
  const index = headings.findLastIndex((heading) => isTitled(heading, title));
  const line = headings[index]?.line;
  if (line === undefined) return undefined;
  const underlined = !lines[line - 1]?.includes('##');
  const end = (headings[index + 1]?.line ?? lines.length + 1) - 1;
  return { start: line - 1, content: underlined ? line + 1 : line, end };
}
