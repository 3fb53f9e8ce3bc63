import { ANSWER_LIMIT, STDERR_LIMIT, Tail } from './tail.ts';

/** What an agent says in one turn: one paragraph for each message between its tool calls. */
export class AnswerText {
  private readonly whole = new Tail(ANSWER_LIMIT);
  private latest = new Tail(STDERR_LIMIT);
  private isBroken = false;

  add(text: string): void {
    if (this.isBroken) {
      this.whole.add('\n\n');
      this.latest = new Tail(STDERR_LIMIT);
      this.isBroken = false;
    }
    this.whole.add(text);
    this.latest.add(text);
  }

  endMessage(): void {
    this.isBroken = true;
  }

  addMessage(text: string): void {
    this.endMessage();
    this.add(text);
  }

  get text(): string {
    return this.whole.text.trim();
  }

  get lastMessage(): string {
    return this.latest.text.trim();
  }
}
