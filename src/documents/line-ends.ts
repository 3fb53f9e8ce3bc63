/** The line end that `text` uses, going by its first line. */
export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

/** `addition` with the line ends of the file that it is going into. */
export function withLineEndsOf(file: string, addition: string): string {
  return addition.replace(/\r\n?|\n/g, lineEndOf(file));
}

/** The lines of `text`, each with its own line end. */
export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

export function countLineEnds(text: string): number {
  return text.match(/\r\n?|\n/g)?.length ?? 0;
}
