/** No protocol message is this long. Past it, a line is passed on in pieces, so that memory stays flat. */
const LINE_LIMIT = 2 ** 24;

/** Cuts a stream of text into lines. */
export class Lines {
  private partial = '';

  constructor(
    private readonly onLine: (line: string) => void,
    private readonly limit = LINE_LIMIT,
  ) {}

  add(text: string): void {
    const pieces = text.split('\n');
    const rest = pieces.pop() ?? '';
    for (const piece of pieces) {
      this.partial += piece;
      this.flush();
    }
    this.partial += rest;
    if (this.partial.length > this.limit) this.flush();
  }

  flush(): void {
    const line = this.partial;
    this.partial = '';
    if (line !== '') this.onLine(line);
  }
}
