import { isDeferred } from '../../documents/tdd/known-issues.ts';
import type { Plan } from '../../documents/tdd/plan.ts';
import { allOrNothing } from '../../engine/branch.ts';
import { Halt } from '../../engine/halt.ts';
import { releaseAllWork } from '../../engine/integration.ts';
import type { Round } from './brief.ts';
import { closedRounds } from './documents.ts';
import type { FeatureJob } from './feature.ts';
import { checkRealDependencies, type HandOff, workIssue } from './hand-off.ts';
import { draftPlan } from './planning.ts';
import { type RoundReport, workRound } from './round.ts';

/** What has been done so far. It is filled in as it goes, so that a Run which stops still reports it. */
export interface FeatureProgress {
  rounds: RoundReport[];
  handOff?: HandOff;
}

/** The plan, then each open round in order, then the hand-off. */
export async function workFeature(job: FeatureJob, progress: FeatureProgress, planOnly: boolean): Promise<void> {
  const { run, feature, branch } = job;
  if (feature.criteria.some(({ done }) => !done))
    feature.plan ??= await allOrNothing(run, branch, 'plan', () => draftPlan(job));
  const rounds = await roundsOf(job, feature.plan);
  progress.rounds = rounds.map(({ round: { number, title, acs }, done }) => ({
    number,
    title,
    status: done ? 'already-completed' : 'pending',
    criteria: acs.map((id) => ({ id, tests: [] })),
    commits: [],
    notes: [],
  }));
  if (planOnly) return;

  for (const [index, { round, done }] of rounds.entries()) {
    if (!done)
      progress.rounds[index] = await allOrNothing(run, branch, `round-${round.number}-`, () => workRound(job, round));
  }
  const command = run.config.tdd.verify_real_deps;
  if (command !== undefined) await handOff(job, command, progress);
  // Work for rounds that have since been replanned is of no use now.
  await releaseAllWork(run);
}

async function roundsOf(job: FeatureJob, plan: Plan | undefined): Promise<{ round: Round; done: boolean }[]> {
  const closed = (await closedRounds(job)).map(({ title }) => title);
  return (plan?.rounds ?? []).map((planned) => {
    const criteria = planned.acs.flatMap((id) => job.feature.criteria.filter((one) => one.id === id && !one.done));
    // A round without criteria has no tick to show for it, only its commit.
    const at = closed.indexOf(planned.title);
    if (at >= 0) closed.splice(at, 1);
    return { round: { ...planned, criteria }, done: planned.acs.length > 0 ? criteria.length === 0 : at >= 0 };
  });
}

/** A fix round for each failure against real dependencies, until all that stand are deferred. */
async function handOff(job: FeatureJob, command: string, progress: FeatureProgress): Promise<void> {
  const { run, branch } = job;
  const worked = new Set<string>();
  for (;;) {
    progress.handOff = await allOrNothing(run, branch, 'known-issues', () => checkRealDependencies(job, command));
    const issue = progress.handOff.failing.find((failing) => !isDeferred(failing));
    if (!issue) return;
    if (worked.has(issue.title)) {
      throw new Halt('Unresolved', `#${issue.number} ${issue.title} has come back after its fix`, {
        hint: 'Look into it, then run the same command again.',
      });
    }
    worked.add(issue.title);
    const number = 1 + Math.max(0, ...[...progress.rounds, ...(await closedRounds(job))].map((round) => round.number));
    progress.rounds.push(
      await allOrNothing(run, branch, `round-${number}-`, () => workIssue(job, number, command, issue)),
    );
  }
}
