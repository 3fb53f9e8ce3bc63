import { commitQuote } from '../agents/own-words.ts';
import type { Check, ItemRef, JudgeRequest } from '../gate/request.ts';
import type { Acceptance, Verdict } from '../gate/verdict.ts';
import { writeSnapshot } from '../git/commits.ts';
import { type Merge, mergeOnto } from '../git/merge-tree.ts';
import type { Repository } from '../git/repository.ts';
import { type Change, diffTrees, editTree } from '../git/trees.ts';
import { commitDraft, formatMessage, passHooks, withVerdict } from './committer.ts';
import type { Forecast } from './landing-queue.ts';
import { SUPERSEDED } from './messages.ts';
import type { Run } from './run.ts';
import type { Candidate, CommitMessage, Objection, Proposal, Settlement, WorkItem } from './work-item.ts';

type Completed = Extract<Settlement, { status: 'completed' }>;

/** Judges one item's proposals, each on top of whatever has landed by then, and lands the one that is accepted. */
export class Lander {
  /** The tip when the item began. */
  readonly entry: string;
  private readonly landedBefore: number;

  constructor(
    private readonly run: Run,
    private readonly item: WorkItem,
    /** Asked last of all. Once it has said yes, the work lands. */
    private readonly mayLand: () => boolean,
  ) {
    this.entry = run.landing.tip;
    this.landedBefore = run.landing.landed.length;
  }

  decide(proposal: Proposal, subject: ItemRef): Promise<Completed | Objection> {
    const { landing, config } = this.run;
    const hasRoomToCheckAhead = config.verification.concurrency > 1 && this.item.commit !== undefined;
    const judgeAndLand = async (): Promise<Completed | Objection> => {
      this.run.signal.throwIfAborted();
      const candidate = await assemble(this.run, this.item, proposal, landing.tip);
      if ('reason' in candidate) return candidate;
      const verdict = await this.judge(candidate, subject);
      return 'reason' in verdict ? verdict : this.land(candidate, verdict, subject);
    };
    return landing.inTurn(
      judgeAndLand,
      hasRoomToCheckAhead ? (ahead) => this.checkAhead(proposal, subject, ahead) : undefined,
    );
  }

  /** Judges a proposal on its own base, whatever has landed since, and lands nothing. */
  async appraise(proposal: Proposal, subject: ItemRef): Promise<Completed | Objection> {
    const candidate = await assemble(this.run, this.item, proposal, proposal.base);
    if ('reason' in candidate) return candidate;
    const alone = { entry: proposal.base, checks: { ...this.item.checks, others: [] } };
    const verdict = await this.judge(candidate, subject, alone);
    return 'reason' in verdict ? verdict : { status: 'completed', verdict, candidate };
  }

  private async judge(
    candidate: Candidate,
    subject: ItemRef,
    terms?: Partial<JudgeRequest>,
  ): Promise<Acceptance | Objection> {
    const screened = await this.item.screen?.(candidate);
    if (screened) return screened;
    const doubts = await this.item.doubts?.(candidate);
    const verdict = await this.askGate({ ...this.requestFor(candidate, subject), ...terms, doubts });
    const inspected = await this.item.inspect?.(candidate, subject);
    const unfinished = verdict.kind === 'accepted' && !verdict.turned ? candidate.proposal.unfinished : undefined;
    if (verdict.kind === 'accepted') return inspected ?? unfinished ?? verdict;
    if (!inspected) return verdict;
    const evidence = [...verdict.evidence, ...(inspected.evidence ?? [])];
    return {
      ...verdict,
      why: `${verdict.why}; ${inspected.why}`,
      feedback: verdict.feedback && inspected.feedback,
      evidence,
    };
  }

  /** From the tip, seeded tests look like the agent's own. So the work is first judged as a repair of the seed. */
  private async askGate(judged: JudgeRequest): Promise<Verdict> {
    const { gate, project } = this.run;
    const { seed } = this.item;
    if (seed === undefined) return gate.judge(judged);
    const onto = await writeSnapshot(project.repository.objects, seed, [judged.onto], 'seed');
    const verdict = await gate.judge({ ...judged, entry: onto, onto, policy: { tampering: 'repair' } });
    return verdict.kind === 'accepted' && verdict.label === 'VERIFIED' ? gate.judge(judged) : verdict;
  }

  private async land(judged: Candidate, accepted: Acceptance, subject: ItemRef): Promise<Completed | Objection> {
    const { run, item } = this;
    const { repository } = run.project;
    const accept = ({ tree }: Candidate, { label, why }: Acceptance): void =>
      run.record({ type: 'verdict', item: subject.item, attempt: subject.attempt, tree, label, why });
    if (!item.commit || judged.changes.length === 0) {
      if (!this.mayLand()) return SUPERSEDED;
      accept(judged, accepted);
      return { status: 'completed', verdict: accepted, candidate: judged };
    }

    const message = formatMessage(run, withOwnWords(await item.commit(judged), judged.proposal));
    const labelled = await withVerdict(repository, { onto: judged.onto, tree: judged.tree, message }, accepted.label);
    const draft = await passHooks(run, labelled, subject);
    if ('reason' in draft) return draft;

    const rewritten = draft.tree !== judged.tree;
    if (rewritten) run.note('a commit hook rewrote the tree, which is judged again', subject.item);
    const candidate = rewritten ? await candidateOf(repository, judged.proposal, judged.onto, draft.tree) : judged;
    const undone = rewritten ? undoneBookkeeping(item, judged, candidate) : undefined;
    if (undone) return undone;
    const verdict = rewritten ? await this.judge(candidate, subject) : accepted;
    if ('reason' in verdict) return verdict;

    if (!this.mayLand()) return SUPERSEDED;
    accept(candidate, verdict);
    const commit = await commitDraft(
      repository,
      draft === labelled ? draft : await withVerdict(repository, draft, verdict.label),
    );
    await run.landing.advance(subject.item, commit, item.checks.own);
    return { status: 'completed', verdict, candidate, commit };
  }

  /**
   * Starts the checks on the tree that this proposal will make if all ahead of it land. If they do, its own turn
   * finds the results waiting; if not, that tree is another one, and nothing from here counts.
   */
  private async checkAhead(proposal: Proposal, subject: ItemRef, ahead: Forecast): Promise<Forecast> {
    const { run, item } = this;
    const candidate = await assemble(run, item, proposal, ahead.commit);
    if ('reason' in candidate || (await item.screen?.(candidate))) return ahead;
    if (ahead.commit !== run.landing.tip)
      run.inBackground(run.gate.judge(this.requestFor(candidate, subject, ahead.checks)));
    const commit = await writeSnapshot(run.project.repository.objects, candidate.tree, [ahead.commit], 'forecast');
    return { commit, checks: [...ahead.checks, ...(item.checks.own ? [item.checks.own] : [])] };
  }

  private requestFor({ onto, tree }: Candidate, subject: ItemRef, ahead: readonly Check[] = []): JudgeRequest {
    const { checks, policy, bookkeeping = [] } = this.item;
    const meanwhile = this.run.landing.landed.slice(this.landedBefore).flatMap(({ check }) => check ?? []);
    const others = [...new Set([...(checks.others ?? []), ...meanwhile, ...ahead])];
    return { subject, entry: this.entry, onto, tree, bookkeeping, checks: { ...checks, others }, policy };
  }
}

function withOwnWords(message: CommitMessage, { said }: Proposal): CommitMessage {
  return said ? { ...message, body: [message.body?.trim(), commitQuote(said)].filter(Boolean).join('\n\n') } : message;
}

/** A commit that lost its status would be reported as done, and then be given to an agent again by every later Run. */
function undoneBookkeeping(
  { bookkeeping = [] }: WorkItem,
  judged: Candidate,
  rewritten: Candidate,
): Objection | undefined {
  const touches = ({ changes }: Candidate, path: string): boolean => changes.some((change) => change.path === path);
  const path = bookkeeping.find((kept) => touches(judged, kept) && !touches(rewritten, kept));
  if (path === undefined) return undefined;
  return { reason: 'hook-refused', why: `a commit hook undid Roundfix's own edit to ${path}`, feedback: false };
}

/** The proposal's changes that never land. */
export async function frozenChanges(run: Run, item: WorkItem, { base, tree }: Proposal): Promise<Change[]> {
  const changes = await diffTrees(run.project.repository.objects, base, tree);
  const isFrozen = async (change: Change): Promise<boolean> =>
    item.frozen?.(change) || (!item.mayChange?.(change.path) && run.rules.isProtected(change, base));
  const frozen = await Promise.all(changes.map(isFrozen));
  return changes.filter((_, index) => frozen[index]);
}

/** The proposal, less its frozen changes, merged onto `onto`. */
export async function carryOver(run: Run, item: WorkItem, proposal: Proposal, onto: string): Promise<Merge> {
  const { repository } = run.project;
  const undo = new Map((await frozenChanges(run, item, proposal)).map(({ path, before }) => [path, before]));
  return mergeOnto(repository, proposal.base, await editTree(repository.objects, proposal.tree, undo), onto);
}

/** The tree that would land on `onto`, or the conflict that prevents one. */
export async function assemble(
  run: Run,
  item: WorkItem,
  proposal: Proposal,
  onto: string,
): Promise<Candidate | Objection> {
  const { repository } = run.project;
  const merge = await carryOver(run, item, proposal, onto);
  if (merge.kind === 'conflict') {
    return { reason: 'conflict', why: `integration conflict: ${merge.paths.join(', ')}`, feedback: false };
  }
  const books = (await item.keepBooks?.(proposal, merge.tree)) ?? new Map();
  return candidateOf(repository, proposal, onto, await editTree(repository.objects, merge.tree, books));
}

export async function candidateOf(
  { objects }: Repository,
  proposal: Proposal,
  onto: string,
  tree: string,
): Promise<Candidate> {
  return { proposal, onto, tree, changes: await diffTrees(objects, onto, tree) };
}
