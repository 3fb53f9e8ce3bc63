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
export class Roster {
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
    if (fault.kind !== 'service') this.run.faults.set(JSON.stringify(this.selection), fault);
    const fallback = fault.kind === 'disk' ? undefined : this.firstUsable(this.index + 1);
    if (fallback === undefined) await this.waitOut(fault);
    else this.index = fallback;
    this.report('active');
  }

  private firstUsable(from: number): number | undefined {
    const found = this.profile.selections.findIndex((selection, index) => {
      const fault = this.run.faults.get(JSON.stringify(selection));
      return index >= from && (!fault || (fault.resetsAt ?? Number.POSITIVE_INFINITY) <= Date.now());
    });
    return found < 0 ? undefined : found;
  }

  private async waitOut(fault: Fault): Promise<void> {
    const { run, selection } = this;
    const pause = fault.kind === 'rate-limit' ? PAUSES_MS[this.waits] : undefined;
    const until = fault.resetsAt ?? (pause === undefined ? undefined : Date.now() + pause);
    if (until === undefined || until > run.budget.deadline || ++this.waits > MOST_WAITS) {
      throw new AgentFault(selection.agent, fault);
    }
    run.note(
      `${selection.agent} has hit a limit (${fault.kind}); waiting until ${new Date(until).toISOString()}`,
      this.key,
    );
    await run.pause(Math.max(until - Date.now(), SHORTEST_WAIT_MS));
    run.faults.delete(JSON.stringify(selection));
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
