import { lineEndOf, splitLines, withLineEndsOf } from '../../../documents/line-ends.ts';
import { RoundfixError } from '../../../system/errors.ts';

const BLOCK_ID = 'roundfix';
const BEGIN = `<!-- setup-context-driven:begin id=${BLOCK_ID} version=1 -->`;
const END = `<!-- setup-context-driven:end id=${BLOCK_ID} -->`;
const MARKER = new RegExp(`^<!-- setup-context-driven:(begin|end) id=${BLOCK_ID}( version=\\S+)? -->$`);

/** `text` with our block holding `body`, or without our block. Every byte outside the markers is kept. */
export function withBlock(text: string, body: string | undefined, file: string): string {
  const lines = splitLines(text);
  const span = findBlock(lines, file);
  const block = body === undefined ? '' : withLineEndsOf(text, `${BEGIN}\n\n${body.trim()}\n\n${END}\n`);
  if (span) return lines.slice(0, span.begin).join('') + block + lines.slice(span.end + 1).join('');
  if (block === '' || text === '') return text + block;
  return text + lineEndOf(text).repeat(/[\r\n]$/.test(text) ? 1 : 2) + block;
}

export function holdsMarker(text: string): boolean {
  return splitLines(text).some((line) => MARKER.test(line.trim()));
}

function findBlock(lines: string[], file: string): { begin: number; end: number } | undefined {
  const markers = lines.flatMap((line, index) => {
    const kind = MARKER.exec(line.trim())?.[1];
    return kind ? { kind, index } : [];
  });
  const [begin, end] = markers;
  if (!begin) return undefined;
  if (markers.length === 2 && begin.kind === 'begin' && end?.kind === 'end')
    return { begin: begin.index, end: end.index };
  throw new RoundfixError('preflight', 'the baseline markers are not one begin followed by one end', {
    file,
    line: (markers.at(-1)?.index ?? 0) + 1,
    hint: 'Mend or remove the markers, then run `roundfix baseline` again.',
  });
}
