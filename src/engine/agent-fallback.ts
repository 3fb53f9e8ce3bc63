import { type Staffing, selectAgents } from '../agents/profiles.ts';
import type { Fault, Selection } from '../agents/session.ts';
import { oneLine } from '../system/text.ts';
import { Halt } from './halt.ts';
import type { Run } from './run.ts';
import type { Assignment } from './work-item.ts';

/** No agent could take the turn. It says nothing about the work, which stays pending. */
export class AgentFault extends Halt {
  constructor(
    agent: string,
    readonly fault: Fault,
  ) {
    const reset = fault.resetsAt === undefined ? '' : ` (resets at ${new Date(fault.resetsAt).toISOString()})`;
    super('Failed', `${agent}: ${fault.kind} error: ${oneLine(fault.message)}${reset}`, { hint: fault.hint });
  }
}

// The clients retry by themselves, so a limit that names no reset gets only two more short tries.
const PAUSES_MS = [3000, 15_000];
const MOST_WAITS = 6;
const SHORTEST_WAIT_MS = 500;

/** Chooses the agent for one assignment, and what to do when it cannot work: fall back, wait, or give up. */
export class AgentFallback {
  private readonly profile: Staffing;
  private index: number;
  private waits = 0;

  constructor(
    private readonly run: Run,
    private readonly assignment: Assignment,
  ) {
    const { choice = {}, env } = run.setup.invocation;
    const { agent, category } = assignment;
    this.profile = selectAgents(
      run.config,
      env,
      agent === undefined || agent === choice.agent ? choice : { agent },
      category,
    );
    this.index = this.firstUsable(0) ?? 0;
    this.report('active');
  }

  get selection(): Selection {
    return this.profile.selections[this.index] as Selection;
  }

  /** Returns when the turn may be tried again, by whichever agent `selection` then names. */
  async overcome(fault: Fault): Promise<void> {
    this.report('failed', fault);
    if (fault.kind === 'disk') throw new AgentFault(this.selection.agent, fault);
    if (fault.kind !== 'service') this.run.faults.set(nameOf(this.selection), fault);
    this.index = this.firstUsable(this.index + 1) ?? (await this.waitForReset(fault));
    this.report('active');
  }

  private firstUsable(from: number): number | undefined {
    const now = Date.now();
    const found = this.profile.selections.findIndex((selection, index) => {
      const fault = this.run.faults.get(nameOf(selection));
      return index >= from && (!fault || (fault.resetsAt ?? Number.POSITIVE_INFINITY) <= now);
    });
    return found < 0 ? undefined : found;
  }

  /** Waits for whichever agent of the profile has its limit lifted first, and returns that one's index. */
  private async waitForReset(latest: Fault): Promise<number> {
    const { run, profile } = this;
    const pause = PAUSES_MS[this.waits] ?? Number.POSITIVE_INFINITY;
    const resets = profile.selections.map((selection) => {
      const fault = run.faults.get(nameOf(selection));
      return fault?.resetsAt ?? (fault?.kind === 'rate-limit' ? Date.now() + pause : Number.POSITIVE_INFINITY);
    });
    const until = Math.min(...resets);
    const selection = profile.selections[resets.indexOf(until)];
    if (!selection || until >= run.budget.deadline || ++this.waits > MOST_WAITS) {
      throw new AgentFault(this.selection.agent, latest);
    }
    run.note(`${selection.agent} has hit a limit; waiting until ${new Date(until).toISOString()}`, this.key);
    await run.pause(Math.max(until - Date.now(), SHORTEST_WAIT_MS));
    run.faults.delete(nameOf(selection));
    return resets.indexOf(until);
  }

  private get key(): string {
    return this.assignment.key ?? this.assignment.id;
  }

  private report(status: 'active' | 'failed', fault?: Fault): void {
    const { agent, model, effort } = this.selection;
    this.run.record({
      type: 'agent-selected',
      item: this.key,
      category: this.assignment.category,
      source: this.profile.source,
      index: this.index,
      status,
      agent,
      model,
      effort,
      fault: fault?.kind,
      reason: fault && oneLine(fault.message),
    });
  }
}

function nameOf(selection: Selection): string {
  return JSON.stringify(selection);
}
