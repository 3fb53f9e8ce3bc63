export const ANSWER_LIMIT = 2 ** 18;
export const STDERR_LIMIT = 2 ** 13;

/** The end of a stream of text, in bounded memory. */
export class Tail {
  private kept = '';

  constructor(private readonly limit: number) {}

  add(text: string): void {
    this.kept += text;
    if (this.kept.length > 2 * this.limit) this.kept = this.kept.slice(-this.limit);
  }

  get text(): string {
    return this.kept.slice(-this.limit);
  }
}

/** The last `count` lines of `text` that hold anything. */
export function lastLines(text: string, count: number): string[] {
  return text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .slice(-count);
}
