import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { unwrap } from './shell.ts';
import { LEADING } from './shell-words.ts';

interface WordSpan {
  value: string;
  pos: number;
  end: number;
}

/** A simple command, with the place of each word in its line, so that the line can be rewritten around it. */
export interface CommandSpan {
  pos: number;
  end: number;
  /** Those that start its program, such as `uv run`. What lies before them sets variables. */
  launcher: WordSpan[];
  /** Its real program and that one's arguments. */
  words: WordSpan[];
}

/** The commands of a line in order, without those inside its words. */
export function commandSpans(line: string): CommandSpan[] {
  const spans: CommandSpan[] = [];
  function visit(node: SyntaxNode): void {
    if (node.type !== 'Command') return void forEachChild(node, visit);
    const all = [...(node.name ? [node.name] : []), ...node.args].map((word) => {
      return { value: word.type === 'Word' ? word.value : word.text, pos: word.pos, end: word.end };
    });
    const start = all.findIndex(({ value }) => !LEADING.test(value));
    if (start < 0) return;
    const program = all.length - unwrap(all.slice(start).map(({ value }) => value)).length;
    spans.push({ pos: node.pos, end: node.end, launcher: all.slice(start, program), words: all.slice(program) });
  }
  visit(parse(line));
  return spans;
}

export const valuesOf = (words: readonly WordSpan[]): string[] => words.map(({ value }) => value);
