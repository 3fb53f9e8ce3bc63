export { surplus } from '../system/lines.ts';
export { isCode } from './file-kinds.ts';

const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?`;
const SLASH_STYLE = new RegExp(String.raw`\\.|${QUOTED}|\x60[^\x60\n]*\x60?|(\/\/.*|\/\*[\s\S]*?(?:\*\/|$))`, 'g');
const HASH_STYLE = new RegExp(String.raw`("""[\s\S]*?(?:"""|$))|${QUOTED}|((?<!\S)#.*)`, 'g');
const SLASH_LANGUAGES =
  /\.([cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|gradle|swift|cs|c|cc|cpp|h|hpp|php|dart)$/;
/** Longer lines are generated, and would make patterns slow. */
const LONGEST_LINE = 400;

/** A file's lines with comments and docstrings blanked, each still at its number. */
export function codeLines(path: string, text: string): string[] {
  const blank = (whole: string, ...groups: unknown[]): string =>
    groups.slice(0, -2).some(Boolean) ? whole.replace(/[^\n]+/g, '') : whole;
  const code = text.replace(SLASH_LANGUAGES.test(path) ? SLASH_STYLE : HASH_STYLE, blank);
  return code.split('\n').map((line) => line.slice(0, LONGEST_LINE).trimEnd());
}

/** Code without what a formatter may change: spaces, the kind of quote, semicolons and commas. */
export function squeeze(code: string): string {
  return code.replace(/[\s;,]+/g, '').replace(/['`]/g, '"');
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** The index past the last line of the block that opens at `start`, going by indentation. */
export function blockEnd(lines: readonly string[], start: number): number {
  const depth = indentOf(lines[start] ?? '');
  let end = start + 1;
  for (let at = end; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (line.trim() === '') continue;
    if (indentOf(line) <= depth) {
      const text = line.trim();
      if (indentOf(line) < depth || !/^([{})\]]|end$)/.test(text)) break;
      // A line such as `) {` or `}, () => {` closes one part of the block and opens the next.
      if (!/[{(:]$/.test(text)) return at + 1;
    }
    end = at + 1;
  }
  return end;
}
