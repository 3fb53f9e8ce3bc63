import { PROJECT_CONFIG } from '../../config/load.ts';
import { type Decision, isTerminal } from '../../documents/review-issue.ts';
import { attempt } from '../../engine/attempt.ts';
import { releaseWork } from '../../engine/integration.ts';
import type { Proposal, Settlement } from '../../engine/work-item.ts';
import { isAncestor } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import { oneLine } from '../../system/text.ts';
import { batchItem, decisionsOf, type Fixer, isUndecided } from './batch-item.ts';
import { type Batch, planBatches } from './batches.ts';
import type { Assigned, Job } from './job.ts';

/** Takes the issues through the engine, Batch by Batch. One that gets a fix stays `valid` until that is pushed. */
export async function fixIssues(
  job: Job,
  fixer: Fixer,
  assigned: readonly Assigned[],
  rider?: Assigned,
): Promise<void> {
  const { run, ledger } = job;
  for (const one of assigned) job.handle(one);
  const waiting = await resumeFixes(
    job,
    assigned.filter(({ issue }) => !isTerminal(issue)),
  );
  const rules = { size: run.config.resolve.batch_size, kept: new Set(run.kept.items), rider };
  for (const batch of planBatches(waiting, { ...rules, progress: (key) => ledger.get(key) })) {
    for (const [handout, { key }] of batch.issues) ledger.update(key, { batch: batch.key, handout, fix: undefined });
    const settlement = await attempt(run, batchItem(job, fixer, batch, ++job.batches));
    await settleBatch(job, fixer, batch, settlement);
    if (settlement.status === 'completed' && !settlement.commit) await releaseWork(run, [batch.key]);
  }
}

/** Whether `tip` holds a commit, which may be long gone from this clone. */
export async function holds(job: Job, tip: string, commit: string): Promise<boolean> {
  const { repository } = job.target.project;
  return (await resolveCommit(repository.objects, commit)) !== undefined && isAncestor(repository, commit, tip);
}

/** Goes on from the fixes that an earlier Run judged, as far as they follow the head. Returns the issues without one. */
async function resumeFixes(job: Job, assigned: readonly Assigned[]): Promise<Assigned[]> {
  const { landing } = job.run;
  landing.startAt(job.head);
  await landing.adoptEarlierCommits();
  const fixOf = ({ key }: Assigned): string => job.ledger.get(key).fix?.commit ?? '';
  const usable = new Set<string>();
  let start = job.head;
  for (const commit of new Set(assigned.map(fixOf).filter(Boolean))) {
    if (!(await holds(job, landing.tip, commit))) continue;
    usable.add(commit);
    if (await holds(job, commit, start)) start = commit;
  }
  landing.startAt(start);
  for (const one of assigned) if (usable.has(fixOf(one))) job.store.decide(one.issue, { status: 'valid' });
  return assigned.filter((one) => !usable.has(fixOf(one)));
}

async function settleBatch(job: Job, fixer: Fixer, batch: Batch, settlement: Settlement): Promise<void> {
  const proposal = settlement.status === 'completed' ? settlement.candidate.proposal : settlement.proposal;
  const decisions = decisionsOf(fixer, batch, proposal);
  const notes =
    proposal && (await editsConfig(job, proposal))
      ? [`${PROJECT_CONFIG} was edited, and is excluded: a Batch commit never includes it`]
      : [];
  for (const [name, one] of batch.issues) {
    const decision = weigh(decisions.get(name) ?? { status: 'pending' }, settlement);
    if (decision.status === 'valid' && settlement.status === 'completed' && settlement.commit) {
      const { label, why } = settlement.verdict;
      job.ledger.update(one.key, { fix: { commit: settlement.commit, label, why } });
    }
    job.decide(one, decision);
    const keptAt = settlement.status === 'failed' && decision.status === 'failed' ? settlement.keptAt : undefined;
    job.handle(one, ...notes.splice(0), ...(keptAt ? [`the work is kept at ${keptAt}`] : []));
  }
}

/** The agent's word stands where it claims no change. A claim of a fix stands only with a commit. */
function weigh(decision: Decision, settlement: Settlement): Decision {
  const { status, terminalReason, triage } = decision;
  const objection = settlement.status === 'failed' ? settlement.objection : undefined;
  const notes = triage?.replace(/^[\s\S]*?Notes:/, '').trim() || undefined;
  if (status === 'invalid' && objection?.reason !== 'agent-failed') {
    return { status, triage, terminalReason: terminalReason ?? (notes && oneLine(notes)) };
  }
  if (status === 'resolved' && !objection) return { status: 'valid', triage };
  const silence = isUndecided(decision) ? 'the agent did not decide this issue' : 'the agent gave no reason';
  const own = status === 'failed' ? terminalReason : undefined;
  return { status: 'failed', triage, terminalReason: own ?? objection?.why ?? silence };
}

async function editsConfig({ target }: Job, { base, tree }: Proposal): Promise<boolean> {
  const { objects } = target.project.repository;
  const [before, after] = await Promise.all(
    [base, tree].map((treeish) => objects.find(`${treeish}:${PROJECT_CONFIG}`)),
  );
  return before?.id !== after?.id;
}
