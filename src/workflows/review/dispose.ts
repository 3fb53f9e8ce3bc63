import { saveDecision } from '../../documents/round.ts';
import { openProject } from '../../engine/project.ts';
import { currentBranch, isAncestor } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { oneLine, someOf } from '../../system/text.ts';
import { findingLine } from './findings.ts';
import { type Disposition, ReviewStore } from './store.ts';

interface DisposeRequest {
  id: string;
  dismiss: boolean;
  evidence?: string;
  fixedBy?: string;
}

/** Records a person's decision on one finding of the branch's newest review. */
export async function disposeFinding(request: DisposeRequest, invocation: Invocation): Promise<Disposition> {
  const evidence = request.evidence?.trim() || undefined;
  if (request.dismiss === (request.fixedBy !== undefined) || request.dismiss !== (evidence !== undefined)) {
    throw refusal('it takes either --dismiss with --evidence, or --fixed-by', 'See `roundfix review dispose --help`.');
  }
  const { repository, stateDir } = await openProject(invocation);
  const store = new ReviewStore(stateDir, (await currentBranch(repository)) ?? 'HEAD');
  const [review] = store.reviews();
  if (!review) throw refusal('this branch has not been reviewed', 'Run `roundfix review` first.');
  const index = review.findings.findIndex(({ id }) => id === request.id.toUpperCase());
  const finding = review.findings[index];
  if (!finding) {
    const ids = someOf(review.findings.map(({ id }) => id));
    throw refusal(`the newest review has no finding ${request.id}`, ids ? `Name one of ${ids}.` : 'It found nothing.');
  }
  const fixedBy = request.fixedBy === undefined ? undefined : await fixCommit(repository, request.fixedBy, review.head);
  const disposition: Disposition = {
    repository: repository.root,
    headCommit: review.head,
    tree: review.tree,
    finding: finding.id,
    text: findingLine(finding),
    disposition: fixedBy ? 'fixed' : 'dismissed',
    evidence,
    fixedBy,
    recordedAt: new Date().toISOString(),
  };
  const issue = review.round.issues.find(({ number }) => number === index + 1);
  const earlier = await store.dispose(disposition, () => {
    if (issue && fixedBy)
      saveDecision(issue, { status: 'resolved', triage: `- Decision: \`FIXED\`\n- Notes: ${fixedBy}` });
    if (issue && evidence) saveDecision(issue, { status: 'invalid', terminalReason: oneLine(evidence) });
  });
  if (!earlier) return disposition;
  throw refusal(`${finding.id} is ${earlier.disposition} already`, 'Run `roundfix review` to see what is open.');
}

async function fixCommit(repository: Repository, revision: string, reviewed: string): Promise<string> {
  const hint = 'Commit the fix on this branch, then name that commit.';
  const commit = await resolveCommit(repository.objects, revision);
  if (!commit) throw refusal(`"${revision}" is not a commit`, hint);
  if (!(await isAncestor(repository, commit, 'HEAD'))) throw refusal(`${revision} is not on this branch`, hint);
  if (await isAncestor(repository, commit, reviewed)) throw refusal(`${revision} was part of what was reviewed`, hint);
  return commit;
}

function refusal(why: string, hint: string): RoundfixError {
  return new RoundfixError('failed', `review dispose refused: ${why}`, { hint });
}
