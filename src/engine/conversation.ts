import { openSession } from '../agents/open-session.ts';
import type { AgentSession, Selection, TurnResult } from '../agents/session.ts';
import type { Pinned, TurnEnded, TurnStarted } from '../journal/events.ts';
import type { TurnState } from '../journal/run-state.ts';
import { conceal, type Secret } from '../system/secrets.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { AgentFallback } from './agent-fallback.ts';
import { watchCheckout } from './checkout-watch.ts';
import { changedHandouts } from './handouts.ts';
import { noteTurnLimits } from './limit-notes.ts';
import { type Handling, Restarts } from './restarts.ts';
import type { Run } from './run.ts';
import type { Assignment } from './work-item.ts';

export interface TurnPlan extends Pick<TurnStarted, 'attempt' | 'rung' | 'purpose' | 'base' | 'feedback'> {
  assignment: Assignment;
  prompt: string;
  recap?: string;
  /** The tree that the workspace holds as the turn begins. */
  tree?: string;
  /** The tree to pin in place of the workspace's, where the agent's edits are to be thrown away. */
  viewing?: string;
}

interface TakenTurn {
  ended: TurnEnded;
  pinned: Pinned;
  tree: string;
}

const LONGEST_ANSWER = 256 * 1024;

/** One agent in one workspace, over several turns. Each turn is pinned before anything else happens. */
export class Conversation {
  private leased: Workspace | undefined;
  private fallback: AgentFallback | undefined;
  private rung: number | undefined;
  private session: AgentSession | undefined;
  /** The item whose turn it is. A reviewer speaks for a new one in each round. */
  private item = '';
  private stopping: Promise<void> | undefined;
  /** Ends the agent between two turns, and with it any server that it left running. Its next turn starts it again. */
  private readonly stop = (): Promise<void> => (this.stopping ??= this.session?.close() ?? Promise.resolve());

  /** `earlier` is the last turn of a Run that was cut short, whose session is continued where that can be done. */
  constructor(
    private readonly run: Run,
    private earlier?: TurnState,
  ) {}

  async workspace(): Promise<Workspace> {
    this.leased ??= await this.run.workspaces.lease('agent', this.earlier?.started.workspace);
    return this.leased;
  }

  /** Trouble that is not the work's is overcome or thrown. Only a crash or an error that persists comes back as a turn. */
  async take(plan: TurnPlan): Promise<TakenTurn> {
    const { run } = this;
    run.idleAgents.delete(this.stop);
    await this.stopping;
    this.stopping = undefined;
    if (this.fallback && plan.rung !== this.rung) await this.leaveAgent();
    if (plan.rung !== this.earlier?.started.rung) this.earlier = undefined;
    this.rung = plan.rung;
    let { prompt } = plan;
    const restarts = new Restarts();
    for (;;) {
      run.signal.throwIfAborted();
      run.budget.assertRoomForTurn();
      this.fallback ??= new AgentFallback(run, plan.assignment, plan.rung);
      const { fallback } = this;
      const { selection } = fallback;
      const { ending, restart: planned, ...taken } = await this.takeOnce({ ...plan, prompt }, fallback, restarts);
      const restart = ending.kind === 'idle' && taken.tree === plan.tree ? restarts.afterSilence() : planned;
      if (!restart && ending.kind !== 'fault') {
        fallback.recovered();
        run.idleAgents.add(this.stop);
        return taken;
      }
      await this.session?.close();
      if (restart) run.note(restart.next, this.item);
      else if (ending.kind === 'fault') await fallback.overcome(ending.fault);
      if (restart?.forgets || fallback.selection !== selection) this.session = undefined;
      const told = run.rules.render('interrupted');
      if (taken.tree !== (plan.viewing ?? plan.tree) && !prompt.includes(told)) prompt = `${prompt}\n${told}\n`;
    }
  }

  private async leaveAgent(): Promise<void> {
    await this.session?.close();
    this.session = this.fallback = undefined;
  }

  async close(): Promise<void> {
    this.run.idleAgents.delete(this.stop);
    await this.stopping;
    await this.session?.close();
    this.leased?.release();
    this.leased = undefined;
  }

  private async takeOnce(plan: TurnPlan, fallback: AgentFallback, restarts: Restarts): Promise<TakenTurn & Handling> {
    const { run } = this;
    const { selection } = fallback;
    const { assignment, attempt, rung, purpose, base, feedback, prompt, recap } = plan;
    const item = assignment.key ?? assignment.id;
    const { agent, model, effort } = selection;
    const workspace = await this.workspace();
    const env = {
      ROUNDFIX_RUN_ID: run.id,
      ROUNDFIX_ROLE: assignment.role,
      ROUNDFIX_WORK_ITEM: assignment.id,
      ROUNDFIX_ATTEMPT: String(attempt),
      ROUNDFIX_FILES: (assignment.files ?? []).join('\n'),
    };
    this.item = item;
    const secrets = await run.secrets();
    this.session ??= await this.open(selection, workspace, env, secrets);
    const { session } = this;
    const nameCheckoutChanges = await watchCheckout(run, item);

    run.record({ type: 'turn-started', item, attempt, rung, purpose, agent, workspace: workspace.cwd, base, feedback });
    run.unsaved.add(workspace.cwd);
    workspace.setUnsaved(run.id);
    const save = async (): Promise<Omit<TakenTurn, 'ended'>> => {
      const tree = plan.viewing ?? (await workspace.snapshot());
      const pinned = await run.pin(item, base, tree);
      workspace.setUnsaved(undefined);
      run.unsaved.delete(workspace.cwd);
      await nameCheckoutChanges();
      return { pinned, tree };
    };

    const result = await session
      .turn({ prompt, recap, env, timeoutMs: assignment.turnTimeoutMs, signal: run.signal })
      .catch(async (error: unknown) => {
        await session.close();
        await save();
        throw error;
      });
    const handouts = changedHandouts(workspace, assignment.handouts);
    const { ending, restart } = restarts.handle(result.ending, fallback);
    const ended: TurnEnded = {
      type: 'turn-ended',
      item,
      attempt,
      ...summarize({ ...result, ending }, secrets),
      // A turn that is to be taken again was not finished, and a later Run must not take it for paid.
      ...(restart && { ending: 'fault' }),
      handouts,
      agent,
      model,
      effort,
      resumeToken: session.resumeToken,
    };
    run.record(ended);
    noteTurnLimits(run, item, agent, result);
    // Where the checks run in the same folder, nothing of the agent's may be running beside them.
    if (run.setup.workspaces) await session.close();
    return { ending, restart, ended, ...(await save()) };
  }

  private open(
    selection: Selection,
    workspace: Workspace,
    env: Record<string, string>,
    secrets: readonly Secret[],
  ): Promise<AgentSession> {
    const { run, earlier } = this;
    const resumable = earlier?.started.workspace === workspace.cwd && earlier.started.agent === selection.agent;
    this.earlier = undefined;
    return openSession(selection, run.config, {
      cwd: workspace.cwd,
      checkout: run.project.repository.root,
      env: { ...workspace.env, ...env },
      confine: (command, writable) => workspace.confine(command, { role: 'agent', writable }),
      idleTimeoutMs: run.config.agent.idle_timeout,
      toolTimeoutMs: run.config.verification.timeout,
      fullAccess: run.setup.invocation.fullAccess || run.config.defaults.agent_full_access,
      resumeToken: resumable ? earlier.ended?.resumeToken : undefined,
      onActivity: (summary) => run.record({ type: 'activity', item: this.item, summary: conceal(summary, secrets) }),
      onPayload: (source, text) => run.recordPayload(this.item, source, conceal(text, secrets)),
    });
  }
}

function summarize(
  { ending, answer, usage }: TurnResult,
  secrets: readonly Secret[],
): Pick<TurnEnded, 'ending' | 'message' | 'answer' | 'usage'> {
  const message =
    ending.kind === 'failed' ? ending.message : ending.kind === 'fault' ? ending.fault.message : undefined;
  return {
    ending: ending.kind,
    message: message && conceal(message, secrets),
    answer: conceal(answer, secrets).slice(-LONGEST_ANSWER),
    usage,
  };
}
