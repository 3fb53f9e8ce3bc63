import { type Staffing, selectAgents } from '../agents/profiles.ts';
import type { Fault, Selection } from '../agents/session.ts';
import { oneLine } from '../system/text.ts';
import { Halt } from './halt.ts';
import { noteBlindLimits } from './limit-notes.ts';
import type { Run } from './run.ts';
import type { Assignment } from './work-item.ts';

/** No agent could take the turn. It says nothing about the work, which stays pending. */
export class AgentFault extends Halt {
  constructor(
    agent: string,
    readonly fault: Fault,
    gaveUp = '',
  ) {
    const reset = fault.resetsAt === undefined ? '' : ` (resets at ${new Date(fault.resetsAt).toISOString()})`;
    super('Failed', `${agent}: ${fault.kind} error: ${oneLine(fault.message)}${reset}${gaveUp}`, { hint: fault.hint });
  }
}

const SECOND = 1000;
/** The pause after each fault in a row. The last one repeats. */
const PAUSES_MS = [1, 4, 10, 30, 60, 120, 300].map((seconds) => seconds * SECOND);
/** How often a service is tried again before its fallback is. */
const SERVICE_RETRIES = 3;
/** For one turn. It covers a subscription's five-hour window. */
const MOST_HOURS = 6;
/** How long work that can be done without is waited for. */
const SPARE_WAIT_MS = 60 * SECOND;

/** Who does the assignment, by the flags and the profiles. */
export function staffingOf({ config, setup }: Run, { agent, category }: Assignment): Staffing {
  const { choice = {}, env } = setup.invocation;
  return selectAgents(config, env, agent === undefined || agent === choice.agent ? choice : { agent }, category);
}

/** Chooses the agent for one assignment, and what to do when it cannot work: try again, fall back, wait, or give up. */
export class AgentFallback {
  private readonly staffing: Staffing;
  private index: number;
  /** When the turn first met a fault, and how many each selection has met since. */
  private trouble: { since: number; faults: Map<Selection, number> } | undefined;

  /** Rung 0 is the profile's preferred agent with its fallbacks, and rung 1 the first that it escalates to. */
  constructor(
    private readonly run: Run,
    private readonly assignment: Assignment,
    rung = 0,
  ) {
    const staffing = staffingOf(run, assignment);
    const raised = staffing.escalate?.[rung - 1];
    this.staffing = raised ? { ...staffing, selections: [raised] } : staffing;
    this.index = this.firstUsable(0) ?? 0;
    this.report('active');
    noteBlindLimits(
      run,
      this.staffing.selections.map(({ agent }) => agent),
    );
    // A stronger agent is not left with the minutes that a weaker one did not use.
    if (raised && !this.hasOwnDeadline) run.budget.renew();
  }

  get selection(): Selection {
    return this.staffing.selections[this.index] as Selection;
  }

  /** Returns when the turn may be tried again, by whichever agent `selection` then names. */
  async overcome(fault: Fault): Promise<void> {
    const { run, selection } = this;
    this.report('failed', fault);
    if (fault.kind === 'disk') throw new AgentFault(selection.agent, fault);
    this.trouble ??= { since: Date.now(), faults: new Map() };
    const { since, faults } = this.trouble;
    const count = (faults.get(selection) ?? 0) + 1;
    faults.set(selection, count);
    const pause = PAUSES_MS[Math.min(count, PAUSES_MS.length) - 1] ?? 0;
    const retryAt = Math.max(fault.resetsAt ?? 0, Date.now() + pause);

    const isHiccup = fault.kind === 'service' && count <= SERVICE_RETRIES && retryAt < Date.now() + SPARE_WAIT_MS;
    if (isHiccup && !this.whyNotWait(retryAt, since)) await this.wait(selection, retryAt, since);
    else {
      run.faults.set(nameOf(selection), { ...fault, resetsAt: fault.passes ? retryAt : undefined });
      this.index = this.firstUsable(this.index + 1) ?? (await this.waitForFirstBack(fault, since));
    }
    this.report('active');
  }

  /** Goes on to the next fallback, if there is one, with nothing held against this agent in other work. */
  passOn(kind: string, message: string): boolean {
    const next = this.firstUsable(this.index + 1);
    if (next === undefined) return false;
    this.report('failed', { kind, message });
    this.index = next;
    this.report('active');
    return true;
  }

  /** Call when a turn has come to its end: the next one's faults are counted anew. */
  recovered(): void {
    this.trouble = undefined;
  }

  private firstUsable(from: number): number | undefined {
    const found = this.staffing.selections.findIndex((each, index) => index >= from && this.backAt(each) <= Date.now());
    return found < 0 ? undefined : found;
  }

  private backAt(selection: Selection): number {
    const fault = this.run.faults.get(nameOf(selection));
    return fault ? (fault.resetsAt ?? Number.POSITIVE_INFINITY) : 0;
  }

  /** Waits for whichever agent of the profile can work again first, and returns that one's index. */
  private async waitForFirstBack(latest: Fault, since: number): Promise<number> {
    const { selections } = this.staffing;
    const times = selections.map((selection) => this.backAt(selection));
    const until = Math.min(...times);
    const index = times.indexOf(until);
    const refusal = Number.isFinite(until) ? this.whyNotWait(until, since) : '';
    if (refusal !== undefined) throw new AgentFault(this.selection.agent, latest, refusal && `; ${refusal}`);
    if (until > Date.now() && !(await this.wait(selections[index] as Selection, until, since))) {
      throw new AgentFault(this.selection.agent, latest, '; it was not waited for');
    }
    return index;
  }

  private whyNotWait(until: number, since: number): string | undefined {
    if (until > since + MOST_HOURS * 3600 * SECOND) return `a turn is waited for ${MOST_HOURS} hours at most`;
    const outlasts = this.hasOwnDeadline && until >= this.run.budget.deadline;
    return outlasts ? 'a wait would outlast budget.max_run_duration' : undefined;
  }

  /** False if the wait was given up, because the work turned out not to be needed. */
  private async wait({ agent }: Selection, until: number, since: number): Promise<boolean> {
    const { run, assignment } = this;
    if (!this.hasOwnDeadline) run.budget.excuse(since, until);
    run.note(`${agent} will be tried again; waiting until ${new Date(until).toISOString()}`, this.key);
    while (Date.now() < until) {
      if (until > since + SPARE_WAIT_MS && assignment.isSpare?.()) return false;
      await run.pause(Math.min(until - Date.now(), SECOND));
    }
    return true;
  }

  /** The default time limit only guards against a stall. One that the user set means what it says. */
  private get hasOwnDeadline(): boolean {
    return 'budget.max_run_duration' in this.run.config.sources;
  }

  private get key(): string {
    return this.assignment.key ?? this.assignment.id;
  }

  private report(status: 'active' | 'failed', fault?: { kind: string; message: string }): void {
    const { agent, model, effort } = this.selection;
    const next = status === 'failed' ? this.staffing.selections[this.index + 1] : undefined;
    this.run.record({
      type: 'agent-selected',
      item: this.key,
      category: this.assignment.category,
      source: this.staffing.source,
      index: this.index,
      status,
      agent,
      model,
      effort,
      fault: fault?.kind,
      reason: fault && oneLine(fault.message),
      next: next && { agent: next.agent, model: next.model, effort: next.effort },
    });
  }
}

function nameOf(selection: Selection): string {
  return JSON.stringify(selection);
}
