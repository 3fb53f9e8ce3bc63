import { join } from 'node:path';
import { blocks } from '../../documents/review-finding.ts';
import { issueFileName } from '../../documents/review-issue.ts';
import { findingLine, type MergedFinding } from './findings.ts';
import { type Disposition, type Opinion, RECORD_FILE, type StoredReview } from './store.ts';

type ReviewOutcome = 'reviewed' | 'findings' | 'findings-dismissed' | 'blocked' | 'omitted';

interface ReportedFinding extends MergedFinding {
  /** The path of its Review Issue. */
  issue: string;
  /** It stands in the way of approval: no mere note, and not dismissed. */
  open: boolean;
  disposition?: Disposition['disposition'];
}

export interface ReviewReport {
  outcome: ReviewOutcome;
  /** Why no verdict could be had. */
  reason?: string;
  baseCommit: string;
  headCommit: string;
  tree: string;
  /** No reviewer had to be asked. */
  reused: boolean;
  reviewers: (Pick<Opinion, 'reviewer' | 'verdict' | 'why'> & { reused: boolean })[];
  findings: ReportedFinding[];
  dispositions: Disposition[];
  /** The Round that holds the Review Issues. */
  folder?: string;
  /** The file that holds the reviewers' whole answers. */
  answerPath?: string;
}

/** `asked` names the reviewers whose verdicts are new. */
export function reportOf(review: StoredReview, dispositions: Disposition[], asked: readonly string[]): ReviewReport {
  const { base, head, tree, opinions, round } = review;
  const findings = review.findings.map((finding, index) => {
    const disposition = dispositions.findLast(({ text }) => text === findingLine(finding))?.disposition;
    const issue = join(round.folder, issueFileName(index + 1));
    return { ...finding, issue, disposition, open: blocks(finding) && disposition !== 'dismissed' };
  });
  const silent = opinions.filter(({ verdict }) => verdict === 'none');
  return {
    outcome: outcomeOf(opinions, findings),
    reason: silent.map(({ reviewer, why }) => `${reviewer}: ${why}`).join('; ') || undefined,
    baseCommit: base,
    headCommit: head,
    tree,
    reused: asked.length === 0,
    reviewers: opinions.map(({ reviewer, verdict, why }) => ({
      reviewer,
      verdict,
      why,
      reused: !asked.includes(reviewer),
    })),
    findings,
    dispositions,
    folder: round.folder,
    answerPath: join(round.folder, RECORD_FILE),
  };
}

function outcomeOf(opinions: readonly Opinion[], findings: readonly ReportedFinding[]): ReviewOutcome {
  const anyone = (verdict: Opinion['verdict']): boolean => opinions.some((opinion) => opinion.verdict === verdict);
  if (anyone('not-approved') && findings.some(({ open }) => open)) return 'findings';
  if (anyone('none')) return 'blocked';
  return anyone('not-approved') ? 'findings-dismissed' : 'reviewed';
}
