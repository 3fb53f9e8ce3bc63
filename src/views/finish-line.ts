import type { JournalRecord, RunEnded, RunStarted } from '../journal/events.ts';
import { workId } from '../journal/work-id.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import { diffstatText } from './figures.ts';

/** Follows the Runs of one command, to say at its end what they changed and what to do next. */
export class FinishLine {
  private started: RunStarted | undefined;
  private ended: RunEnded | undefined;
  private hasWorked = false;
  private changes: string[] = [];
  private questions = new Set<string>();

  observe(record: JournalRecord): void {
    if (record.type === 'run-started') this.started = record;
    if (record.type === 'turn-started') this.hasWorked = true;
    if (record.type === 'item-settled' && record.reason === 'blocked' && this.started) {
      this.questions.add(workId(this.started.scope, record.item));
    }
    if (record.type !== 'run-ended') return;
    this.ended = record;
    if (!record.changes) return;
    this.hasWorked = true;
    this.changes.push(diffstatText(record.changes));
  }

  /** `next` is the command's own advice, where it has any. */
  lines(next = this.usualNext()): string[] {
    const asked = this.ended?.outcome === 'Clean' ? [] : [...this.questions];
    const answers = asked.map((id) => `roundfix answer ${id} "<your answer>"`);
    return [
      ...(this.hasWorked ? [`diffstat: ${this.changes.join('; then ') || 'no changes'}`] : []),
      ...answers.filter((command) => command !== next).map((command) => `answer: ${command}`),
      ...(next ? [`next: ${next}`] : []),
    ];
  }

  private usualNext(): string | undefined {
    const { started, ended } = this;
    if (!started || !ended || ended.next) return ended?.next;
    const show = `\`roundfix runs show ${started.run}\``;
    if (ended.outcome !== 'Clean' || !ended.changes?.files) return `${show} has the details.`;
    if (!started.branch || started.target.startsWith('pr:')) return `Read the work with ${show}.`;
    return oneLine(`Read the work with ${show}, then merge or push ${shellQuote(started.branch)}.`);
  }
}
