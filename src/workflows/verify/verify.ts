import { openProject } from '../../engine/project.ts';
import type { RunInvocation } from '../../engine/run.ts';
import type { Verdict } from '../../gate/verdict.ts';
import { type Commit, resolveCommit, subjectOf, trailerOf } from '../../git/commits.ts';
import { uncommittedPaths } from '../../git/uncommitted.ts';
import { RoundfixError } from '../../system/errors.ts';
import { readFork, readRange } from './range.ts';
import type { CommittedChange } from './rejudge.ts';
import { checkedWith, checkTrailers, type TrailerState } from './trailers.ts';
import { commitWorkingTree } from './uncommitted.ts';

type Standing = 'verified' | 'needs-person' | 'failed';

export interface CheckedCommit {
  commit: string;
  subject: string;
  /** The label that its trailer claims. */
  label?: string;
  status: TrailerState;
  /** It landed in a batch, whose repository check was run on this commit; null where that is not in the range. */
  checkedWith?: string | null;
  rerun?: Verdict;
}

export interface RangeReport {
  range: string;
  outcome: Standing;
  commits: CheckedCommit[];
}

export interface DiffReport {
  base: string;
  head: string;
  outcome: Standing;
  verdict: Verdict;
  /** The working tree was judged, and not only `head`. */
  uncommitted: boolean;
  /** Otherwise, the uncommitted files that were not. */
  leftOut: string[];
}

interface VerifyRequest {
  range?: string;
  rerun?: boolean;
  uncommitted?: boolean;
  acceptTestChanges: boolean;
}

const STRENGTH: Record<string, number> = { VERIFIED: 2, GREEN: 1 };

/** Holds each commit of a range against the verdict that it carries. */
export async function verifyRange(request: VerifyRequest, invocation: RunInvocation): Promise<RangeReport> {
  const project = await openProject(invocation);
  const { range, commits } = await readRange(project.repository, request.range);
  const changes = request.rerun ? commits.flatMap((commit) => changeOf(commit, commits, request) ?? []) : [];
  const verdicts =
    changes.length > 0 ? await (await import('./rejudge.ts')).rejudge(project, range, changes, invocation) : undefined;
  const checked: CheckedCommit[] = [];
  for (const commit of commits) {
    const [label, status] = [labelOf(commit), await checkTrailers(project.repository, commit)];
    const later = checkedWith(commit, commits);
    const rerun = verdicts?.get(commit.id);
    checked.push({
      commit: commit.id,
      subject: subjectOf(commit.message),
      label,
      status,
      checkedWith: later === null ? null : later?.id,
      rerun,
    });
  }
  const standings = new Set(checked.map(standingOf));
  const outcome = standings.has('failed') ? 'failed' : standings.has('needs-person') ? 'needs-person' : 'verified';
  return { range, outcome, commits: checked };
}

/** Puts all that a branch has changed since `from` through the gate, as one proposal. */
export async function verifyDiff(from: string, request: VerifyRequest, invocation: RunInvocation): Promise<DiffReport> {
  const project = await openProject(invocation);
  const { repository } = project;
  const { uncommitted = false } = request;
  const { base, tip: head } = await readFork(repository, from, request.range);
  const isCheckedOut = head === (await resolveCommit(repository.objects, 'HEAD'));
  if (uncommitted && !isCheckedOut) {
    throw new RoundfixError('usage', `--uncommitted judges this checkout, which is not at ${request.range}`, {
      hint: 'Leave out the branch, or switch to it.',
    });
  }
  const tip = uncommitted ? (await commitWorkingTree(repository, head)).id : head;
  const leftOut = uncommitted || !isCheckedOut ? [] : await uncommittedPaths(repository, 'normal');
  const title = `${from}...${uncommitted ? 'the working tree' : (request.range ?? 'HEAD')}`;
  const change = { base, tip, title, message: '', acceptTestChanges: request.acceptTestChanges, allowRed: false };
  const { rejudge } = await import('./rejudge.ts');
  const verdict = (await rejudge(project, title, [change], invocation)).get(tip) as Verdict;
  const outcome = verdict.kind === 'rejected' ? 'failed' : STRENGTH[verdict.label] ? 'verified' : 'needs-person';
  return { base, head, outcome, verdict, uncommitted, leftOut };
}

/** A rebased commit is in good standing again once the gate has given it the label that it claims. */
function standingOf({ status, label = '', checkedWith, rerun }: CheckedCommit): Standing {
  if (status === 'altered' || rerun?.kind === 'rejected') return 'failed';
  if (!rerun) return status === 'rebased' || checkedWith === null ? 'needs-person' : 'verified';
  return (STRENGTH[rerun.label] ?? 0) < (STRENGTH[label] ?? 0) ? 'needs-person' : 'verified';
}

function changeOf(commit: Commit, commits: readonly Commit[], request: VerifyRequest): CommittedChange | undefined {
  const [base, label] = [commit.parents[0], labelOf(commit)];
  if (base === undefined || label === undefined) return undefined;
  // Git does not record who allowed a change to tests, and UNVERIFIED already asks a person to look.
  const acceptTestChanges = request.acceptTestChanges || label === 'UNVERIFIED';
  return {
    base,
    tip: commit.id,
    title: subjectOf(commit.message),
    message: commit.message,
    acceptTestChanges,
    allowRed: true,
    checkedWith: checkedWith(commit, commits)?.tree,
  };
}

function labelOf({ message }: Commit): string | undefined {
  return trailerOf(message, 'Roundfix-Verdict');
}
