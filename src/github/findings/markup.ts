// Reviewers quote markers and tags in code, so nothing in a comment may be searched without knowing what is code.

interface Segment {
  kind: 'prose' | 'span' | 'fence' | 'hidden';
  text: string;
}

export interface Details {
  summary: string;
  content: string;
  start: number;
  end: number;
  /** A block that is never closed runs to the end of the text, as it does on GitHub. */
  closed: boolean;
}

const OPENER = /^[ \t>]*(?<fence>`{3,}(?=[^\n`]*$)|~{3,})|(?<ticks>`+)|<!--/gm;
const DETAILS_TAG = /<(\/?)details\b[^<>]*>/gi;
/** Stands for each character of masked text. */
const MASK = '\ufffc';

/** Splits a comment into pieces that join up to it again. */
export function segmentsOf(text: string): Segment[] {
  const segments: Segment[] = [];
  const opener = new RegExp(OPENER);
  const lastCloser = text.lastIndexOf('-->');
  let done = 0;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const { fence, ticks } = match.groups ?? {};
    const from = opener.lastIndex;
    const kind = fence ? 'fence' : ticks ? 'span' : 'hidden';
    const end = fence
      ? fenceEnd(text, from, fence, match[0].includes('>'))
      : ticks
        ? spanEnd(text, from, ticks)
        : hiddenEnd(text, match.index, lastCloser);
    if (end === undefined) continue;
    segments.push({ kind: 'prose', text: text.slice(done, match.index) }, { kind, text: text.slice(match.index, end) });
    done = opener.lastIndex = end;
  }
  return [...segments, { kind: 'prose', text: text.slice(done) }];
}

/** `text` at the same length, with only the `visible` kinds left to be found by a search. */
export function mask(text: string, visible: readonly Segment['kind'][] = ['prose']): string {
  return segmentsOf(text)
    .map((segment) => (visible.includes(segment.kind) ? segment.text : MASK.repeat(segment.text.length)))
    .join('');
}

/** As `mask`, with collapsed blocks blanked out too. */
export function maskWithDetails(text: string, visible?: readonly Segment['kind'][]): string {
  const masked = mask(text, visible);
  const blocks = detailsOf(text);
  const parts = blocks.map(
    ({ start, end }, index) => masked.slice(blocks[index - 1]?.end ?? 0, start) + '\n'.repeat(end - start),
  );
  return parts.join('') + masked.slice(blocks.at(-1)?.end ?? 0);
}

/** The contents of the HTML comments, which GitHub does not show. */
export function hiddenComments(text: string): string[] {
  return segmentsOf(text).flatMap((segment) =>
    segment.kind === 'hidden' ? segment.text.slice(4).replace(/-->$/, '').trim() : [],
  );
}

export function editProse(text: string, edit: (prose: string) => string): string {
  return segmentsOf(text)
    .map((segment) => (segment.kind === 'prose' ? edit(segment.text) : segment.text))
    .join('');
}

/** `text` with its alert boxes unwrapped and its underlined headings in hashes, so that each has one spelling to read. */
export function plainLayout(text: string): string {
  const masked = mask(text);
  const unwrapped = text.replace(/^> ?\[!\w+\][ \t]*((?:\n>.*)*)/gm, (box, inside: string, at: number) =>
    masked[at] === '>' ? inside.replace(/^> ?/gm, '') : box,
  );
  return editProse(unwrapped, (prose) =>
    prose.replaceAll('&nbsp;', ' ').replace(/(?<=^|\n\n)(\p{L}[^\n.]{0,60})\n(?:={3,}|-{3,})(?=\n)/gu, '## $1'),
  );
}

/** `text` without its HTML comments. */
export function visibleText(text: string): string {
  const shown = segmentsOf(text).flatMap((segment) => (segment.kind === 'hidden' ? [] : segment.text));
  // Taking a comment out can join two halves into a new one, which is then made plain text.
  return segmentsOf(shown.join(''))
    .map(({ kind, text }) => (kind === 'span' || kind === 'fence' ? text : text.replaceAll('<!--', '&lt;!--')))
    .join('');
}

/** The outermost `<details>` blocks. */
export function detailsOf(text: string): Details[] {
  const masked = mask(text);
  const blocks: { start: number; from: number; to: number; end: number }[] = [];
  const open: { start: number; from: number }[] = [];
  for (const { 0: tag, 1: closing, index } of masked.matchAll(DETAILS_TAG)) {
    if (!closing) open.push({ start: index, from: index + tag.length });
    const opened = closing && open.pop();
    if (!opened) continue;
    while ((blocks.at(-1)?.start ?? -1) > opened.start) blocks.pop();
    blocks.push({ ...opened, to: index, end: index + tag.length });
  }
  const unclosed = open.find(({ from }) => /^\s*<summary/i.test(text.slice(from, from + 40)));
  const outermost = unclosed
    ? [...blocks.filter(({ start }) => start < unclosed.start), { ...unclosed, to: text.length, end: text.length }]
    : blocks;
  return outermost.map(({ start, from, to, end }) => {
    const [head = '', summary = ''] = /^\s*<summary[^<>]*>(.*?)<\/summary>/is.exec(text.slice(from, to)) ?? [];
    return {
      summary: withoutTags(summary).trim(),
      content: text.slice(from + head.length, to),
      start,
      end,
      closed: to < end,
    };
  });
}

export function withoutDetails(text: string, matches: (summary: string) => boolean = () => true): string {
  const dropped = detailsOf(text).filter(({ summary }) => matches(summary));
  const kept = dropped.map(({ start }, index) => text.slice(dropped[index - 1]?.end ?? 0, start));
  return [...kept, text.slice(dropped.at(-1)?.end ?? 0)].join('');
}

export function withoutTags(text: string): string {
  return text.replace(/<\/?[a-z][^<>]*>/gi, '');
}

/** A block that is left open runs to the end of its quotation, or else of the text. */
function fenceEnd(text: string, from: number, fence: string, isQuoted: boolean): number {
  const quoteEnd = isQuoted ? String.raw`(?=\n(?![ \t]*>))|` : '';
  const closer = new RegExp(String.raw`${quoteEnd}\n[ \t>]*${fence[0]}{${fence.length},}[ \t]*$`, 'gm');
  closer.lastIndex = from;
  return closer.test(text) ? closer.lastIndex : text.length;
}

function spanEnd(text: string, from: number, ticks: string): number | undefined {
  const next = /`+|\n/g;
  next.lastIndex = from;
  for (let run = next.exec(text); run && run[0] !== '\n'; run = next.exec(text)) {
    if (run[0] === ticks) return next.lastIndex;
  }
  return undefined;
}

/** A comment that is never closed hides the rest only if it starts a line. */
function hiddenEnd(text: string, start: number, lastCloser: number): number | undefined {
  if (lastCloser >= start + 2) return text.indexOf('-->', start + 2) + 3;
  return start === 0 || text[start - 1] === '\n' ? text.length : undefined;
}
