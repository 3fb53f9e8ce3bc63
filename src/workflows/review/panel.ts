import { readReviewAnswer } from '../../documents/review-answer.ts';
import { type Answer, Consultant } from '../../engine/consult.ts';
import { releaseWork } from '../../engine/integration.ts';
import { AgentFault } from '../../engine/roster.ts';
import type { Run } from '../../engine/run.ts';
import { oneLine } from '../../system/text.ts';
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
    const history = store.reviews().filter(({ base }) => base === subject.base);
    const same = history.filter(({ tree }) => tree === subject.tree);
    const given = same.flatMap(({ opinions }) => opinions).filter(({ verdict }) => verdict !== 'none');
    const known = (reviewer: Reviewer): Opinion | undefined =>
      given.find(({ identity }) => identity === reviewer.identity);
    const asked = reviewers.filter((reviewer) => !known(reviewer));

    const earlier = history.find(({ tree }) => tree === fixed);
    let briefing: Promise<RoundBriefing> | undefined;
    const opinions = await allOf(
      reviewers.map(async (reviewer) => {
        const opinion = known(reviewer);
        if (opinion) return opinion;
        briefing ??= briefReviewers(run, subject, earlier);
        return this.ask(reviewer, subject, round, await briefing);
      }),
    );
    const [latest] = same;
    const unchanged = latest === history[0] && JSON.stringify(latest?.opinions) === JSON.stringify(opinions);
    const stored = latest && unchanged ? { ...latest, head: subject.head } : store.save(subject, opinions);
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
      return { reviewer: name, identity, ...readingOf(answer), answer: answer.answer };
    } catch (error) {
      // One reviewer's expired login should not cost the others' findings.
      if (!(error instanceof AgentFault)) throw error;
      return {
        reviewer: name,
        identity,
        verdict: 'none',
        why: `${error.message}. ${error.hint}`,
        findings: [],
        answer: '',
      };
    }
  }
}

/** Only a turn that finished has a verdict, whatever was said before it broke off. */
function readingOf({ ending, message, answer }: Answer): Pick<Opinion, 'verdict' | 'why' | 'findings'> {
  if (ending === 'finished') return readReviewAnswer(answer);
  const why = ending === 'idle' || ending === 'timeout' ? CUT_SHORT[ending] : `it failed: ${oneLine(message ?? '')}`;
  return { verdict: 'none', why, findings: [] };
}

function keyOf({ name }: Reviewer, round: number): string {
  return `review-${round}-${name}`;
}

/** Waits for every turn to end and be kept, even where one throws. */
async function allOf<T>(turns: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(turns);
  return Promise.all(turns);
}
