import { commitQuote } from '../agents/own-words.ts';
import type { Check, ItemRef, JudgeRequest, SharedCheck } from '../gate/request.ts';
import type { Acceptance, Verdict } from '../gate/verdict.ts';
import { writeSnapshot } from '../git/commits.ts';
import { assemble, candidateOf } from './candidate.ts';
import { CHECKED_WITH, commitDraft, type Draft, messageFor, passHooks, withVerdict } from './committer.ts';
import { SUPERSEDED } from './messages.ts';
import type { Run } from './run.ts';
import type { Forecast, Place } from './waiting.ts';
import { WaitingLine } from './waiting-line.ts';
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
    const { run, item } = this;
    return new Promise((resolve, reject) =>
      WaitingLine.of(run).join({
        check: item.checks.own,
        landAlone: () => this.judgeAndLand(proposal, subject).then(resolve, reject),
        checkAhead: item.commit && ((ahead) => this.checkAhead(proposal, subject, ahead)),
        lineUp: mayShareCheck(item) ? (ahead) => this.lineUp(proposal, subject, ahead, resolve) : undefined,
      }),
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

  private async judgeAndLand(proposal: Proposal, subject: ItemRef): Promise<Completed | Objection> {
    this.run.signal.throwIfAborted();
    const candidate = await assemble(this.run, this.item, proposal, this.run.landing.tip);
    if ('reason' in candidate) return candidate;
    const verdict = await this.judge(candidate, subject);
    return 'reason' in verdict ? verdict : this.land(candidate, verdict, subject);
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
    if (!item.commit || judged.changes.length === 0) {
      if (!this.mayLand()) return SUPERSEDED;
      this.recordAcceptance(judged, accepted, subject);
      return { status: 'completed', verdict: accepted, candidate: judged };
    }

    const labelled = await this.draftOf(judged, await item.commit(judged), accepted);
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
    this.recordAcceptance(candidate, verdict, subject);
    const commit = await commitDraft(
      repository,
      draft === labelled ? draft : await withVerdict(repository, draft, verdict.label),
    );
    await run.landing.advance({ item: subject.item, commit, check: item.checks.own });
    return { status: 'completed', verdict, candidate, commit };
  }

  private async draftOf(
    { onto, tree, proposal }: Candidate,
    message: CommitMessage,
    { label }: Acceptance,
  ): Promise<Draft> {
    const draft = { onto, tree, message: await messageFor(this.run, withOwnWords(message, proposal)) };
    return withVerdict(this.run.project.repository, draft, label);
  }

  private recordAcceptance({ tree }: Candidate, { label, why }: Acceptance, { item, attempt }: ItemRef): void {
    this.run.record({ type: 'verdict', item, attempt, tree, label, why });
  }

  /** Its place in a batch, after `ahead`. */
  private async lineUp(
    proposal: Proposal,
    subject: ItemRef,
    ahead: Forecast,
    settle: (completed: Completed) => void,
  ): Promise<Place | undefined> {
    const { run, item } = this;
    const candidate = await assemble(run, item, proposal, ahead.commit);
    if ('reason' in candidate || candidate.changes.length === 0 || (await item.screen?.(candidate))) return undefined;
    const request = this.requestFor(candidate, subject, ahead.checks);
    if (!(await run.gate.isReadyToShare(request))) return undefined;

    const judge: Place['judge'] = async (shared: SharedCheck) => {
      const verdict = await this.judge(candidate, subject, { checks: request.checks, shared });
      if ('reason' in verdict || !item.commit) return undefined;
      const message = await item.commit(candidate);
      const trailers = { ...message.trailers, ...(shared.tree !== candidate.tree && { [CHECKED_WITH]: shared.tree }) };
      const draft = await passHooks(run, await this.draftOf(candidate, { ...message, trailers }, verdict), subject);
      if ('reason' in draft || draft.tree !== candidate.tree || !this.mayLand()) return undefined;
      return {
        verdict,
        draft,
        accept: (commit) => {
          this.recordAcceptance(candidate, verdict, subject);
          return { item: subject.item, commit, check: item.checks.own };
        },
        settle: (onto, commit) => settle({ status: 'completed', verdict, candidate: { ...candidate, onto }, commit }),
      };
    };
    const passes: Place['passes'] = (shared) => run.gate.passesShared({ ...request, shared });
    return { ...(await this.forecastOf(candidate, ahead)), tree: candidate.tree, passes, judge };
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
    return this.forecastOf(candidate, ahead);
  }

  private async forecastOf({ tree }: Candidate, ahead: Forecast): Promise<Forecast> {
    const { own } = this.item.checks;
    const commit = await writeSnapshot(this.run.project.repository.objects, tree, [ahead.commit], 'forecast');
    return { commit, checks: [...ahead.checks, ...(own ? [own] : [])] };
  }

  private requestFor({ onto, tree }: Candidate, subject: ItemRef, ahead: readonly Check[] = []): JudgeRequest {
    const { checks, policy, bookkeeping = [] } = this.item;
    const meanwhile = this.run.landing.landed.slice(this.landedBefore).flatMap(({ check }) => check ?? []);
    const others = [...new Set([...(checks.others ?? []), ...meanwhile, ...ahead])];
    return { subject, entry: this.entry, onto, tree, bookkeeping, checks: { ...checks, others }, policy };
  }
}

/** Work whose own check is the repository's needs that on its own tree, and a red one is compared tree by tree. */
function mayShareCheck({ checks: { own, repository, allowRed }, commit, seed }: WorkItem): boolean {
  return Boolean(commit && !seed && !allowRed && own && repository && !own.commands.includes(repository));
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
