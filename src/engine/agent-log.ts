import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { JournalEvent } from '../journal/events.ts';
import { stripControls, threeDigits } from '../system/text.ts';

/** `logs.agent`: what each item's agent did and said, as a plain file of its own. */
export class AgentLog {
  private readonly files = new Map<string, string>();

  constructor(private readonly runFolder: string) {}

  observe(event: JournalEvent): void {
    if (event.type === 'item-started') {
      this.files.set(event.item, join(this.runFolder, 'agent', `batch-${threeDigits(event.batch)}.log`));
    }
    if (event.type === 'turn-started') this.append(event.item, `== ${event.agent}, ${event.purpose} turn`);
    if (event.type === 'activity') this.append(event.item, event.summary);
    if (event.type === 'turn-ended') this.append(event.item, `${event.answer}\n${event.message ?? ''}`);
  }

  private append(item: string, text: string): void {
    const file = this.files.get(item);
    if (file === undefined) return;
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, `${stripControls(text).trim()}\n`);
  }
}
