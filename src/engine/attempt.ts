import { cleanWords, ownWords } from '../agents/own-words.ts';
import type { Selection } from '../agents/session.ts';
import type { ItemRef } from '../gate/request.ts';
import { treeOf } from '../git/trees.ts';
import type { TurnEnded } from '../journal/events.ts';
import { Inbox, type Message } from '../journal/inbox.ts';
import { workId } from '../journal/work-id.ts';
import { someOf } from '../system/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { AgentFault, staffingOf } from './agent-fallback.ts';
import { entrantsFor, holdContest, type Maker } from './best-of.ts';
import { frozenChanges } from './candidate.ts';
import { Conversation } from './conversation.ts';
import { repeatOf } from './failure-signature.ts';
import { autofix } from './formatter.ts';
import { Lander } from './judge-and-land.ts';
import type { Kept } from './kept-work.ts';
import { tryMessageHook } from './message-hook.ts';
import { SUPERSEDED } from './messages.ts';
import {
  awaitsVerdict,
  explain,
  objectionToTurn,
  openingTurn,
  type TurnRequest,
  turnAfter,
  turnForMessage,
  turnOneUp,
  type Used,
  whyUnfinished,
} from './next-turn.ts';
import { recordSettlement } from './record-settlement.ts';
import { RightOfWay } from './right-of-way.ts';
import type { Run } from './run.ts';
import { setUpTurn } from './turn-setup.ts';
import type { Objection, Proposal, Settlement, WorkItem } from './work-item.ts';

/** Work that is ready to judge, made by a person, a program or another machine. */
export interface ReadyProposal {
  base: string;
  tree: string;
  answer?: string;
}

/** A pinned proposal, and how the turn that made it ended. */
interface Work extends Pick<TurnEnded, 'attempt' | 'ending' | 'message' | 'answer'> {
  proposal: Proposal;
  ref: string;
  rung?: number;
}

/** What one of several proposals is made from. */
interface Rivalry {
  base: string;
  /** The item's failed try in an earlier Run, and the messages that it has had. */
  earlier: Kept | undefined;
  messages: readonly Message[];
}

/** After this many conflicts, other work waits for the item to land. */
const CONFLICTS_BEFORE_PRIORITY = 2;

/**
 * The one loop: workspace, agent turn, snapshot, gate, land, with one feedback turn. It continues from whatever an
 * earlier Run kept of the item. Given a `proposal`, it judges that and calls no agent.
 */
export async function attempt(
  run: Run,
  item: WorkItem,
  options: { proposal?: ReadyProposal } = {},
): Promise<Settlement> {
  const key = item.key ?? item.id;
  const kept = options.proposal ? undefined : await run.kept.find(key, item.asks);
  run.checkpoint();
  const loop = new Loop(run, item, { item: key, batch: run.startItem(item, kept?.run), attempt: 0 }, kept);
  if (kept?.outdated) run.note('its text has changed, so the kept work goes back to an agent', key);
  try {
    const settlement = await (options.proposal ? loop.judgeOnly(options.proposal) : loop.work());
    await recordSettlement(run, item, settlement);
    return settlement;
  } finally {
    await loop.close();
  }
}

class Loop implements Maker {
  private readonly conversation: Conversation;
  private readonly lander: Lander;
  private readonly inbox: Inbox;
  /** What the agent has answered in each turn of this try. */
  private readonly answers: string[];
  /** Work that no agent is called for takes no messages. */
  private takesMessages = false;
  private readonly rightOfWay: RightOfWay;
  private conflicts = 0;
  /** The work that was last judged. */
  private latest: Work | undefined;
  /** The agent that won the contest, where it was named, and so takes the turns that follow. */
  private winner: string | undefined;

  constructor(
    private readonly run: Run,
    private readonly item: WorkItem,
    private readonly subject: ItemRef,
    private readonly kept: Kept | undefined,
    private readonly rivalry?: Rivalry,
  ) {
    const isRetry = kept?.settled?.status === 'failed';
    this.inbox = new Inbox(run.project.stateDir, workId(run.setup.scope, subject.item));
    this.answers = kept && !isRetry ? [...kept.answers] : [];
    // A new try is a new conversation, unless a person is replying to the old one.
    this.conversation = new Conversation(run, isRetry && this.inbox.unread().length === 0 ? undefined : kept?.turn);
    this.lander = new Lander(run, item, () => this.closeInbox());
    this.rightOfWay = new RightOfWay(run);
  }

  async close(): Promise<void> {
    this.closeInbox();
    this.rightOfWay.giveUp();
    await this.conversation.close();
  }

  async work(): Promise<Settlement> {
    const { run, kept, item } = this;
    this.takesMessages = true;
    this.inbox.open();
    const refusal = await this.enter();
    if (refusal) {
      run.record({
        type: 'verdict',
        item: this.subject.item,
        attempt: 0,
        reason: refusal.reason,
        why: refusal.why,
      });
      return { status: 'failed', objection: refusal, proposal: kept?.proposal, keptAt: kept?.ref };
    }

    if (item.commit) await tryMessageHook(run, run.landing.tip);

    // A contest is not held again once it has a winner at work, nor for the answer to that one's question.
    const isUnderWay = kept?.settled?.status === 'failed' ? this.inbox.unread().length > 0 : kept?.turn !== undefined;
    const opening = isUnderWay || entrantsFor(run, item).length === 0 ? await this.begin() : await this.chooseBest();
    for (let settlement = opening; ; ) {
      if (settlement.status === 'completed') this.inbox.forgetRead();
      const next = (await this.turnAgain(settlement)) ?? (await this.escalate(settlement));
      if (!next) return { ...settlement, contest: opening.contest };
      settlement = await this.settle(next);
    }
  }

  async begin(): Promise<Settlement> {
    const { kept, rivalry } = this;
    const paidFor = kept && awaitsVerdict(kept) ? kept.turn : undefined;
    if (!kept || !paidFor?.ended) return this.settle(await this.takeTurn(openingTurn(kept ?? rivalry?.earlier)));
    return this.settle(await this.adopt(kept.proposal, { ...paidFor.ended, rung: paidFor.started.rung }));
  }

  async mend(last: Settlement): Promise<Settlement> {
    const next = await this.turnAgain(last);
    return next ? this.settle(next) : last;
  }

  private async chooseBest(): Promise<Settlement> {
    const { run, kept } = this;
    const earlier = kept?.settled?.status === 'failed' ? kept : undefined;
    const { best, contest } = await holdContest(run, this.item, async (rival, base) => {
      const key = rival.key ?? rival.id;
      const own = await run.kept.find(key, rival.asks);
      const subject = { item: key, batch: run.startItem(rival, own?.run), attempt: 0 };
      return new Loop(run, rival, subject, own, { base, earlier, messages: this.inbox.read() });
    });
    const work = best.maker.latest as Work;
    this.winner = best.item.agent;
    this.answers.push(...best.maker.answers);
    return { ...(await this.settle(await this.adopt(work.proposal, work))), contest };
  }

  /** The work of the turn that a failure earns from the same agent, if it earns one. */
  private async turnAgain(settlement: Settlement): Promise<Work | undefined> {
    if (settlement.status === 'completed') return undefined;
    const { objection } = settlement;
    const used = this.used();
    const isWaiting = this.takesMessages && this.inbox.unread().length > 0;
    const next =
      turnAfter(objection, used, this.item.turns ?? 2) ?? (isWaiting ? turnForMessage(objection, used) : undefined);
    if (next?.purpose !== 'conflict') this.rightOfWay.giveUp();
    else if (++this.conflicts > CONFLICTS_BEFORE_PRIORITY) await this.rightOfWay.take();
    return next && this.takeTurn(next);
  }

  /** The work of the next agent up that is able to take a turn, if there is one. */
  private async escalate(settlement: Settlement): Promise<Work | undefined> {
    if (settlement.status === 'completed' || !settlement.proposal) return undefined;
    const { run, item } = this;
    // Work that is optional is not worth a dearer agent.
    const rungs = item.role === 'simplify' ? [] : (staffingOf(run, item).escalate ?? []);
    for (let { rung = 0 } = this.used(); ; rung++) {
      const next = turnOneUp(settlement.objection, { ...this.used(), rung }, rungs.length);
      if (!next) return this.closeInbox() ? undefined : this.turnAgain(settlement);
      const { agent, model, effort } = rungs[rung] as Selection;
      run.note(`escalating to ${[agent, model, effort].filter(Boolean).join(' / ')}`, this.subject.item);
      try {
        return await this.takeTurn(next);
      } catch (error) {
        if (!(error instanceof AgentFault)) throw error;
        run.note(`it could not take the work: ${error.message}`, this.subject.item);
      }
    }
  }

  private used(): Used {
    const { attempt, rung, proposal } = this.latest as Work;
    return { attempt, rung, conflicts: this.conflicts, from: proposal };
  }

  async judgeOnly({ base, tree, answer = '' }: ReadyProposal): Promise<Settlement> {
    const proposal = { base, tree: await treeOf(this.run.project.repository.objects, tree), answer, handouts: {} };
    return this.settle(await this.adopt(proposal, { attempt: 1, ending: 'finished', answer }));
  }

  /** False while a message is unread. */
  private closeInbox(): boolean {
    return !this.takesMessages || this.inbox.close();
  }

  /** Runs the item's own check on the unchanged tree, before anyone is paid. */
  private async enter(): Promise<Objection | undefined> {
    const { checks, describes } = this.item;
    if (!checks.own) return undefined;
    const entry = await this.run.gate.enter({
      subject: this.subject,
      base: this.lander.entry,
      check: checks.own,
      repository: checks.repository,
      describes,
      confirm: 'none',
    });
    return entry.kind === 'unrunnable'
      ? { reason: 'unrunnable', why: `\`${entry.command}\` cannot run: ${entry.why}`, feedback: false }
      : undefined;
  }

  /** Pins work from elsewhere under this Run, so that what becomes of it here can be found again. */
  private async adopt(proposal: Omit<Proposal, 'snapshot'>, said: Omit<Work, 'proposal' | 'ref'>): Promise<Work> {
    const { ref, snapshot } = await this.run.pin(this.subject.item, proposal.base, proposal.tree);
    return {
      ...said,
      ref,
      proposal: { ...proposal, snapshot, handouts: { ...this.item.handouts, ...proposal.handouts } },
    };
  }

  /** Every turn starts from the tip, unless it is one of several that are to be compared. */
  private async takeTurn(request: TurnRequest): Promise<Work> {
    const { run, rivalry } = this;
    const item = this.winner && !request.rung ? { ...this.item, agent: this.winner } : this.item;
    const workspace = await this.conversation.workspace();
    const base = rivalry?.base ?? run.landing.tip;
    const messages = { unread: this.inbox.unread(), read: rivalry?.messages ?? this.inbox.read() };
    for (const { text } of messages.unread) run.record({ type: 'answered', item: this.subject.item, text });
    const plan = await setUpTurn(run, workspace, { item, request, base, messages });
    const taken = await this.conversation.take(plan);
    const { ended, pinned } = taken;
    this.inbox.markRead(messages.unread);
    this.answers.push(ended.answer);
    const proposal = {
      snapshot: pinned.snapshot,
      base,
      tree: taken.tree,
      agent: ended.agent,
      answer: ended.answer,
      handouts: { ...plan.assignment.handouts, ...ended.handouts },
    };
    return { ...ended, proposal, ref: pinned.ref, rung: request.rung };
  }

  private async settle(made: Work): Promise<Settlement> {
    const { run, item } = this;
    const workspace = (): Promise<Workspace> => this.conversation.workspace();
    const work = objectionToTurn(made)
      ? made
      : { ...made, proposal: await autofix(run, item, made.proposal, workspace) };
    const { proposal, attempt } = work;
    this.latest = work;
    const subject = { ...this.subject, attempt };
    const dropped = (await frozenChanges(run, item, proposal)).map(({ path }) => path);
    const strays = dropped.filter((path) => !item.files?.includes(path) && !item.shown?.includes(path));
    if (strays.length > 0)
      run.note(`edits to ${someOf(strays)} are not this work's to make, and are left out`, subject.item);

    const unfinished = whyUnfinished(work, item);
    const { env } = run.setup.invocation;
    const said = ownWords([...this.answers, work.answer], env);
    const waiting = this.takesMessages && this.inbox.unread().length > 0 ? SUPERSEDED : undefined;
    const decided = objectionToTurn(work) ?? waiting ?? (await this.decide({ ...proposal, unfinished, said }, subject));
    if (decided === SUPERSEDED) return { status: 'failed', objection: SUPERSEDED, proposal, keptAt: work.ref, said };
    if ('status' in decided) {
      const shortfall = await item.shortfall?.(decided.candidate);
      return shortfall
        ? { status: 'failed', objection: shortfall, commit: decided.commit, said }
        : { ...decided, said };
    }
    const objection = explain(decided, work);
    const { reason, why, evidence } = objection;
    run.record({ type: 'verdict', item: subject.item, attempt, reason, why, evidence });
    const repeat = this.kept && repeatOf(this.kept, objection);
    if (repeat) run.note(repeat, subject.item);
    const words = reason === 'blocked' ? cleanWords(work.answer, env) : said;
    return { status: 'failed', objection, proposal, keptAt: work.ref, said: words };
  }

  private async decide(proposal: Proposal, subject: ItemRef): ReturnType<Lander['decide']> {
    if (this.rivalry) return this.lander.appraise(proposal, subject);
    await this.rightOfWay.yield();
    return this.lander.decide(proposal, subject);
  }
}
