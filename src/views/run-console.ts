import { appendFileSync } from 'node:fs';
import type { JournalRecord } from '../journal/events.ts';
import { itemNamer } from '../journal/item-names.ts';
import type { Progress } from './live-view.ts';
import { plainProgress } from './progress.ts';

/** Shows progress, and keeps the same as plain lines in the `console.log` of the newest Run. */
export class RunConsole {
  private logFile: string | undefined;
  private readonly lines = plainProgress((text) => this.log(text));
  private readonly named = itemNamer();

  constructor(
    private readonly progress: Progress,
    private readonly activity: boolean,
  ) {}

  logTo(file: string): void {
    this.logFile = file;
  }

  observe(record: JournalRecord): void {
    if (record.type === 'activity' && !this.activity) return;
    const shown = this.named(record);
    this.progress.observe(shown);
    this.lines.observe(shown);
  }

  note(text: string): void {
    this.progress.note(text);
    this.lines.note(text);
  }

  /** Call before printing `text` somewhere else, as a report or an error is. */
  makeWayFor(text: string): void {
    this.progress.erase();
    if (text !== '') this.lines.note(text.trimEnd());
  }

  close(): void {
    this.progress.close();
  }

  private log(text: string): void {
    try {
      if (this.logFile) appendFileSync(this.logFile, text);
    } catch {
      // A full disk is reported by the journal, and that report must not fail for being logged.
    }
  }
}
