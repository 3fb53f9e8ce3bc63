import { isDeepStrictEqual } from 'node:util';
import { readReviewAnswer } from '../../documents/review-answer.ts';
import { AgentFault } from '../../engine/agent-fallback.ts';
import { type AgentReply, Consultant } from '../../engine/consult.ts';
import { releaseWork } from '../../engine/integration.ts';
import type { Run } from '../../engine/run.ts';
import { oneLine } from '../../system/text.ts';
import { anchored } from './findings.ts';
import { briefReviewers, type RoundBriefing } from './prompts.ts';
import { type ReviewReport, reportOf } from './report.ts';
import type { Reviewer } from './reviewers.ts';
import { type Opinion, ReviewStore, type StoredReview } from './store.ts';
import type { Subject } from './subject.ts';

export interface Reviewed {
  report: ReviewReport;
  stored: StoredReview;
}

const CUT_SHORT = { idle: 'it fell silent and was stopped', timeout: 'it timed out and was stopped' };

/** The reviewers of one Run. Each keeps its workspace and its session from round to round. */
export class Panel {
  private readonly consultants = new Map<Reviewer, Consultant>();

  constructor(
    private readonly run: Run,
    private readonly reviewers: readonly Reviewer[],
  ) {}

  /** Asks, all at once, those who have given no verdict on this very change. `fixed` is the tree reviewed before. */
  async review(subject: Subject, round = 1, fixed?: string): Promise<Reviewed> {
    const { run, reviewers } = this;
    const store = new ReviewStore(run.project.stateDir, subject.branch);
    const all = store.reviews();
    const reviewsOf = (tree?: string): StoredReview[] =>
      all.filter((review) => review.base === subject.base && review.tree === tree);
    const given = reviewsOf(subject.tree).flatMap(({ opinions }) => opinions);
    const known = (reviewer: Reviewer): Opinion | undefined =>
      given.find(({ identity, verdict }) => identity === reviewer.identity && verdict !== 'none');
    const asked = reviewers.filter((reviewer) => !known(reviewer));

    const briefing = await briefReviewers(run, subject, reviewsOf(fixed)[0]);
    const opinions = await allOf(
      reviewers.map(async (reviewer) => known(reviewer) ?? this.ask(reviewer, subject, round, briefing)),
    );
    // `review dispose` acts on the newest Round, so that is always the one reported.
    const [newest] = all;
    const isRepeat = newest === reviewsOf(subject.tree)[0] && isDeepStrictEqual(newest?.opinions, opinions);
    const stored = newest && isRepeat ? { ...newest, head: subject.head } : store.save(subject, opinions);
    await releaseWork(
      run,
      reviewers.map((reviewer) => keyOf(reviewer, round)),
    );
    const names = asked.map(({ name }) => name);
    return { stored, report: reportOf(stored, store.dispositions(subject.tree), names) };
  }

  async close(): Promise<void> {
    await Promise.all([...this.consultants.values()].map((consultant) => consultant.close()));
  }

  private async ask(
    reviewer: Reviewer,
    { base, tree }: Subject,
    round: number,
    briefing: RoundBriefing,
  ): Promise<Opinion> {
    const { name, identity, agent, focus } = reviewer;
    const consultant = this.consultants.get(reviewer) ?? new Consultant(this.run);
    this.consultants.set(reviewer, consultant);
    try {
      const answer = await consultant.ask({
        id: `round-${round}`,
        key: keyOf(reviewer, round),
        name: `round-${round}-review-${name}`,
        title: `Review by ${name}: ${focus.join(', ')}`,
        kind: 'review',
        role: 'review',
        category: 'review',
        agent,
        base,
        tree,
        handouts: briefing.handouts,
        recap: briefing.prefix(reviewer),
        prompt: () => briefing.question,
      });
      const { objects } = this.run.project.repository;
      const reading = readingOf(answer);
      const findings = await Promise.all(reading.findings.map((finding) => anchored(objects, tree, finding)));
      return { reviewer: name, identity, ...reading, findings, answer: answer.answer };
    } catch (error) {
      // One reviewer's expired login should not cost the others' findings.
      if (!(error instanceof AgentFault)) throw error;
      const why = `${error.message}. ${error.hint}`;
      return { reviewer: name, identity, verdict: 'none', why, findings: [], answer: '' };
    }
  }
}

/** Only a turn that finished has a verdict, whatever was said before it broke off. */
function readingOf({ ending, message, answer }: AgentReply): Pick<Opinion, 'verdict' | 'why' | 'findings'> {
  if (ending === 'finished') return readReviewAnswer(answer);
  const why = ending === 'idle' || ending === 'timeout' ? CUT_SHORT[ending] : `it failed: ${oneLine(message ?? '')}`;
  return { verdict: 'none', why, findings: [] };
}

function keyOf({ identity }: Reviewer, round: number): string {
  return `review-${round}-${identity}`;
}

/** Waits for every turn to end and be kept, even where one throws. */
async function allOf<T>(turns: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(turns);
  return Promise.all(turns);
}
