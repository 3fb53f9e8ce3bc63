import { loadConfig } from '../../config/load.ts';
import { conductRun } from '../../engine/conduct-run.ts';
import type { RunEnding } from '../../engine/halt.ts';
import { openProject } from '../../engine/project.ts';
import type { RunInvocation, RunSetup } from '../../engine/run.ts';
import { treeOf } from '../../git/trees.ts';
import { Panel } from './panel.ts';
import type { ReviewReport } from './report.ts';
import { chooseReviewers, isReviewOmitted } from './reviewers.ts';
import { checkoutSubject, findBase, nothingToReview, type Subject } from './subject.ts';

export type ReviewSetting = Pick<RunSetup, 'project' | 'config' | 'invocation'>;

export interface ReviewResult extends ReviewReport {
  repository: string;
  baseTipCommit: string;
  /** Missing where the review is omitted. */
  runId?: string;
  /** What to do about a review that did not pass. */
  next?: string;
}

export interface ReviewRequest {
  base?: string;
  reviewers?: readonly string[];
}

/** Reviews the checkout's branch, uncommitted changes included. */
export async function reviewCheckout(request: ReviewRequest, invocation: RunInvocation): Promise<ReviewResult> {
  const project = await openProject(invocation);
  const config = loadConfig(project.repository.root, invocation);
  const subject = await checkoutSubject(project.repository, request.base);
  // With nothing to fix, the agent that is named can only be meant to review.
  const agent = invocation.choice?.agent;
  return reviewSubject({ project, config, invocation }, subject, request.reviewers ?? (agent ? [agent] : undefined));
}

/** Reviews what the commit `head` adds to `base`, and files that under `branch`. It never looks at the checkout. */
export async function reviewCommits(
  setting: ReviewSetting,
  range: { base: string; head: string; branch: string },
): Promise<ReviewResult> {
  const { repository } = setting.project;
  const { head, branch } = range;
  const base = await findBase(repository, head, branch, range.base);
  return reviewSubject(setting, { branch, ...base, head, tree: await treeOf(repository.objects, head) });
}

export function reviewSetup(setting: ReviewSetting, branch: string): RunSetup {
  return { ...setting, kind: 'review', target: `branch:${branch}`, scope: `review:${branch}` };
}

export function endingOfReview({ outcome, reason, findings }: ReviewReport): RunEnding {
  if (outcome === 'blocked') {
    return { outcome: 'Failed', reason, next: 'Run the same command again: only those who gave no verdict are asked.' };
  }
  if (outcome !== 'findings') return { outcome: 'Clean' };
  const open = findings.filter((finding) => finding.open);
  return {
    outcome: 'Unresolved',
    reason: `${open.length} finding(s) are open`,
    next: `Fix them with \`roundfix review --fix\`, or dismiss one with \`roundfix review dispose ${open[0]?.id} --dismiss --evidence "<why>"\`.`,
  };
}

async function reviewSubject(
  setting: ReviewSetting,
  subject: Subject,
  named?: readonly string[],
): Promise<ReviewResult> {
  const { project, config, invocation } = setting;
  const { base, baseTip, head, tree } = subject;
  const place = { repository: project.repository.root, baseTipCommit: baseTip };
  if (!named && isReviewOmitted(config)) {
    const nothing = { reused: false, reviewers: [], findings: [], dispositions: [] };
    return { ...place, outcome: 'omitted', baseCommit: base, headCommit: head, tree, ...nothing };
  }
  if (tree === (await treeOf(project.repository.objects, base))) throw nothingToReview(subject);
  const reviewers = chooseReviewers(config, invocation, named);

  const { report, runId, next } = await conductRun(reviewSetup(setting, subject.branch), async (run) => {
    const panel = new Panel(run, reviewers);
    const { report } = await panel.review(subject).finally(() => panel.close());
    return { ...endingOfReview(report), report };
  });
  return { ...place, ...report, runId, next };
}
