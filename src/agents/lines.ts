/** Past these lengths a line is passed on in pieces, so that memory stays flat. A message may carry whole files. */
const LIMITS = { message: 2 ** 24, text: 2 ** 16 };

/** Cuts a stream of text into lines. */
export class Lines {
  private partial = '';
  private limit = LIMITS.text;

  constructor(private readonly onLine: (line: string) => void) {}

  add(text: string): void {
    for (const [index, piece] of text.split('\n').entries()) {
      if (index > 0) this.flush();
      if (this.partial === '') this.limit = piece.startsWith('{') ? LIMITS.message : LIMITS.text;
      this.partial += piece;
    }
    if (this.partial.length > this.limit) this.flush();
  }

  flush(): void {
    const line = this.partial;
    this.partial = '';
    if (line !== '') this.onLine(line);
  }
}
