import { isRecord } from '../system/is-record.ts';
import { at, numberAt, parseFields, textAt } from './fields.ts';
import type { Setting } from './setting.ts';

/** What must outlive an agent's process for its conversation to go on: its id, and the running totals seen so far. */
export class Memory {
  id: string | undefined;
  private totals: Record<string, unknown> = {};
  private readonly place: string;

  constructor({ selection, launch, cwd, resumeToken }: Setting) {
    // A conversation is full of its workspace's paths, and another Task may be working there by now.
    this.place = `${selection.agent} ${launch.protocol} ${cwd}`;
    const token = parseFields(resumeToken ?? '');
    const totals = at(token, 'totals');
    if (textAt(token, 'place') !== this.place) return;
    this.id = textAt(token, 'id');
    if (isRecord(totals)) this.totals = totals;
  }

  get token(): string | undefined {
    return this.id && JSON.stringify({ place: this.place, id: this.id, totals: this.totals });
  }

  forget(): void {
    this.id = undefined;
    this.totals = {};
  }

  /** How much a running total has grown since it was last seen. One that fell has started again from nothing. */
  growth(name: string, total: number | undefined): number | undefined {
    if (total === undefined) return undefined;
    const before = numberAt(this.totals, name) ?? 0;
    this.totals[name] = total;
    return total < before ? total : Number((total - before).toFixed(9));
  }
}
