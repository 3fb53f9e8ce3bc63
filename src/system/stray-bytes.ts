// A byte that is not UTF-8 reads as U+FFFD. Nobody guesses what it meant: it is named, and an edit leaves it as it was.
import { isUtf8 } from 'node:buffer';

/** A word that holds such a byte. */
export interface Stray {
  line: number;
  bytes: Buffer;
  /** The word as it reads. */
  text: string;
}

/** In a string of one character for each byte. */
const WORD = /[\w\x80-\xff]+/g;

export const SAVE_AS_UTF8 = 'Save the file as UTF-8.';

export function findStrays(bytes: Uint8Array): Stray[] {
  if (isUtf8(bytes)) return [];
  const lines = Buffer.from(bytes)
    .toString('latin1')
    .split(/\r\n?|\n/);
  return lines.flatMap((text, index) =>
    (text.match(WORD) ?? [])
      .map((word) => Buffer.from(word, 'latin1'))
      .filter((word) => !isUtf8(word))
      .map((word) => ({ line: index + 1, bytes: word, text: word.toString() })),
  );
}

/** Gives each word its own bytes again. Those that read alike are told apart by their order. */
export function restoreStrays(edited: Buffer, strays: readonly Stray[]): Buffer {
  if (strays.length === 0) return edited;
  const written = new Map<string, string[]>();
  for (const { text, bytes } of [...strays].reverse()) {
    const read = Buffer.from(text).toString('latin1');
    if (!written.has(read)) written.set(read, []);
    written.get(read)?.push(bytes.toString('latin1'));
  }
  const restored = edited.toString('latin1').replace(WORD, (word) => written.get(word)?.pop() ?? word);
  return Buffer.from(restored, 'latin1');
}

/** One warning for a whole file, at its first stray byte. */
export function describeStrays(strays: readonly Stray[]): { line: number; message: string } | undefined {
  const [first] = strays;
  if (!first) return undefined;
  const more = strays.length > 1 ? `, as do ${strays.length - 1} more` : '';
  return { line: first.line, message: `the word "${first.text.slice(0, 60)}" holds a byte that is not UTF-8${more}` };
}

/** A command that holds one would not run as its author meant. */
export function strayIn(command: string, strays: readonly Stray[]): Stray | undefined {
  return command.includes('\ufffd') ? strays.find(({ text }) => command.includes(text)) : undefined;
}
