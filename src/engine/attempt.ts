import { cleanWords, ownWords } from '../agents/own-words.ts';
import type { ItemRef } from '../gate/request.ts';
import { type Diffstat, diffstat } from '../git/diffstat.ts';
import { editTree, treeOf } from '../git/trees.ts';
import type { ItemSettled, TurnEnded } from '../journal/events.ts';
import { Inbox } from '../journal/inbox.ts';
import { workId } from '../journal/work-id.ts';
import { someOf } from '../system/text.ts';
import { Conversation } from './conversation.ts';
import { repeatOf } from './failure-signature.ts';
import { writeHandouts } from './handouts.ts';
import { carryOver, frozenChanges, Lander } from './judge-and-land.ts';
import type { Kept } from './kept-work.ts';
import { SUPERSEDED } from './messages.ts';
import {
  awaitsVerdict,
  explain,
  objectionToTurn,
  openingTurn,
  type TurnRequest,
  turnAfter,
  whyUnfinished,
} from './next-turn.ts';
import type { Run } from './run.ts';
import { composePrompt } from './turn-prompt.ts';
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
}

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
  const kept = options.proposal ? undefined : await run.kept.find(key);
  run.checkpoint();
  const loop = new Loop(run, item, { item: key, batch: run.startItem(item, kept?.run), attempt: 0 }, kept);
  try {
    const settlement = await (options.proposal ? loop.judgeOnly(options.proposal) : loop.work());
    run.kept.ignore(key);
    const changes = await uncommittedChanges(run, item, settlement);
    run.record({ type: 'item-settled', item: key, ...summarize(settlement), said: settlement.said, changes });
    return settlement;
  } finally {
    await loop.close();
  }
}

class Loop {
  private readonly conversation: Conversation;
  private readonly lander: Lander;
  private readonly inbox: Inbox;
  /** What the agent has answered in each turn of this try. */
  private readonly answers: string[];
  /** Work that no agent is called for takes no messages. */
  private takesMessages = false;

  constructor(
    private readonly run: Run,
    private readonly item: WorkItem,
    private readonly subject: ItemRef,
    private readonly kept: Kept | undefined,
  ) {
    const isRetry = kept?.settled?.status === 'failed';
    this.inbox = new Inbox(run.project.stateDir, workId(run.setup.scope, subject.item));
    this.answers = kept && !isRetry ? [...kept.answers] : [];
    // A new try is a new conversation, unless a person is replying to the old one.
    this.conversation = new Conversation(run, isRetry && this.inbox.unread().length === 0 ? undefined : kept?.turn);
    this.lander = new Lander(run, item, () => this.closeInbox());
  }

  async close(): Promise<void> {
    this.closeInbox();
    await this.conversation.close();
  }

  async work(): Promise<Settlement> {
    const { kept, item } = this;
    const paidFor = kept && awaitsVerdict(kept) ? kept.turn?.ended : undefined;
    this.takesMessages = true;
    this.inbox.open();
    const refusal = await this.enter();
    if (refusal) {
      this.run.record({
        type: 'verdict',
        item: this.subject.item,
        attempt: 0,
        reason: refusal.reason,
        why: refusal.why,
      });
      return { status: 'failed', objection: refusal, proposal: kept?.proposal, keptAt: kept?.ref };
    }

    let work = kept && paidFor ? await this.adopt(kept.proposal, paidFor) : await this.takeTurn(openingTurn(kept));
    let conflicted = kept?.conflicted === true && kept.settled === undefined;
    for (;;) {
      const settlement = await this.settle(work);
      if (settlement.status === 'completed') {
        this.inbox.forgetRead();
        return settlement;
      }
      const next =
        turnAfter(settlement.objection, { attempt: work.attempt, conflicted, from: work.proposal }, item.turns ?? 2) ??
        this.turnForMessage(settlement.objection, work.proposal);
      if (!next) return settlement;
      conflicted ||= next.purpose === 'conflict';
      work = await this.takeTurn(next);
    }
  }

  async judgeOnly({ base, tree, answer = '' }: ReadyProposal): Promise<Settlement> {
    const proposal = { base, tree: await treeOf(this.run.project.repository.objects, tree), answer, handouts: {} };
    return this.settle(await this.adopt(proposal, { attempt: 1, ending: 'finished', answer }));
  }

  /** False while a message is unread. */
  private closeInbox(): boolean {
    return !this.takesMessages || this.inbox.close();
  }

  /** A person's message earns a turn of its own, and a feedback turn after it. */
  private turnForMessage(objection: Objection, from: Proposal): TurnRequest | undefined {
    if (this.closeInbox()) return undefined;
    const feedback = objection === SUPERSEDED ? undefined : { why: objection.why, evidence: objection.evidence ?? [] };
    return { attempt: 1, purpose: 'work', from, feedback };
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

  /** Every turn starts from the tip, with the work so far on top as uncommitted edits. */
  private async takeTurn(request: TurnRequest): Promise<Work> {
    const { run, item } = this;
    const { repository } = run.project;
    const { from, attempt, purpose, feedback } = request;
    const workspace = await this.conversation.workspace();
    const base = run.landing.tip;
    const merge = from && (await carryOver(run, item, from, base));
    const tree = await editTree(
      repository.objects,
      merge?.tree ?? item.seed ?? base,
      (await item.setting?.(from)) ?? new Map(),
    );
    await workspace.checkout({ base, tree, branch: run.setup.branch, lenient: true });
    const handouts = { ...item.handouts, ...from?.handouts };
    writeHandouts(workspace, handouts);

    const conflicts = merge?.kind === 'conflict' ? merge.paths : [];
    const hasEdits = merge !== undefined && merge.tree !== (await treeOf(repository.objects, base));
    const messages = { unread: this.inbox.unread(), read: this.inbox.read() };
    for (const { text } of messages.unread) run.record({ type: 'answered', item: this.subject.item, text });
    const words = await composePrompt({
      item,
      request,
      base,
      conflicts,
      hasEdits,
      messages,
      workspace,
      rules: run.rules,
    });
    const taken = await this.conversation.take({
      assignment: { ...item, handouts },
      attempt,
      purpose,
      base,
      feedback,
      ...words,
    });
    const { ended, pinned } = taken;
    this.inbox.markRead(messages.unread);
    this.answers.push(ended.answer);
    const proposal = {
      snapshot: pinned.snapshot,
      base,
      tree: taken.tree,
      agent: ended.agent,
      answer: ended.answer,
      handouts: { ...handouts, ...ended.handouts },
    };
    return { ...ended, proposal, ref: pinned.ref };
  }

  private async settle(work: Work): Promise<Settlement> {
    const { run, item } = this;
    const { proposal, attempt } = work;
    const subject = { ...this.subject, attempt };
    const dropped = (await frozenChanges(run, item, proposal)).map(({ path }) => path);
    const strays = dropped.filter((path) => !item.files?.includes(path));
    if (strays.length > 0)
      run.note(`edits to ${someOf(strays)} are not this work's to make, and are left out`, subject.item);

    const unfinished = whyUnfinished(work, item);
    const { env } = run.setup.invocation;
    const said = ownWords([...this.answers, work.answer], env);
    const waiting = this.takesMessages && this.inbox.unread().length > 0 ? SUPERSEDED : undefined;
    const decided =
      objectionToTurn(work) ?? waiting ?? (await this.lander.decide({ ...proposal, unfinished, said }, subject));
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
}

async function uncommittedChanges(run: Run, item: WorkItem, settlement: Settlement): Promise<Diffstat | undefined> {
  const proposal = settlement.status === 'completed' ? settlement.candidate.proposal : settlement.proposal;
  if (!proposal || settlement.commit) return undefined;
  const { tree } = await carryOver(run, item, proposal, proposal.base);
  return diffstat(run.project.repository, proposal.base, tree);
}

function summarize(settlement: Settlement): Omit<ItemSettled, 'type' | 'item'> {
  const { status } = settlement;
  if (status === 'completed')
    return { status, label: settlement.verdict.label, why: settlement.verdict.why, commit: settlement.commit };
  const { reason, why, evidence } = settlement.objection;
  return { status, reason, why, evidence, commit: settlement.commit };
}
