import { selectAgents } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import { conductRun, preflightLanding } from '../../engine/conduct-run.ts';
import { chooseDestination, enterDestination } from '../../engine/destination.ts';
import { endingOf, type RunEnding } from '../../engine/halt.ts';
import { openProject } from '../../engine/project.ts';
import { requireGreen } from '../../engine/repository-check.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError, toRoundfixError } from '../../system/errors.ts';
import { shellQuote } from '../../system/text.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import { type FeatureJob, featureName, openFeature } from './feature.ts';
import { RoundStopped } from './stop.ts';
import { type FeatureProgress, workFeature } from './work-feature.ts';

export interface TddRequest {
  doc: string;
  planOnly: boolean;
  /** Sets aside the kept work of the unfinished round. */
  fresh: boolean;
}

export interface TddResult extends RunEnding, FeatureProgress {
  runId: string;
  feature: string;
  plan: string;
  branch: string;
  /** The ref that holds the work of a round that stopped. */
  keptAt?: string;
  /** What cut the Run short. */
  error?: RoundfixError;
}

export async function tdd(request: TddRequest, invocation: RunInvocation): Promise<TddResult> {
  const project = await openProject(invocation);
  const { repository } = project;
  const config = loadConfig(repository.root, invocation);
  const destination = await chooseDestination(repository, featureName(request.doc));
  const { branch, head } = destination;
  const { feature, start } = await openFeature(repository, head, request.doc, invocation.cwd);
  const check = await findRepositoryCheck(repository, config, start.commit);
  if (!check) {
    throw new RoundfixError('preflight', 'this repository has no check, so no test could be seen to fail or pass', {
      hint: 'Set defaults.verification in .roundfixrc.yml to the command that runs the tests.',
    });
  }
  if (!request.planOnly || !feature.plan) selectAgents(config, invocation.env, invocation.choice ?? {}, 'general');
  const { docPath, planPath } = feature;
  const locks = [`checkout ${repository.root}`];
  const setup = {
    project,
    config,
    invocation,
    kind: 'tdd',
    target: `feature:${docPath}`,
    scope: `tdd:${docPath}`,
    branch,
    locks,
  };
  await preflightLanding(setup, start.commit);

  return conductRun(setup, async (run) => {
    await requireGreen(run, check, start.commit);
    run.landing.startAt(await enterDestination(run, destination, start, `docs: update the feature ${feature.name}`));
    if (request.fresh) for (const key of run.kept.items) run.kept.ignore(key);
    const progress: FeatureProgress = { rounds: [] };
    const ending = await finish({ run, feature, check, branch }, progress, request);
    return { ...ending, ...progress, feature: docPath, plan: planPath, branch };
  });
}

async function finish(
  job: FeatureJob,
  progress: FeatureProgress,
  { doc, planOnly }: TddRequest,
): Promise<RunEnding & Pick<TddResult, 'error' | 'keptAt'>> {
  try {
    await workFeature(job, progress, planOnly);
  } catch (thrown) {
    const current = progress.rounds.find(({ status }) => status === 'pending');
    if (current) current.status = 'stopped';
    const keptAt = thrown instanceof RoundStopped ? thrown.keptAt : undefined;
    return { ...endingOf(thrown), error: toRoundfixError(thrown), keptAt };
  }
  if (planOnly)
    return { outcome: 'Clean', next: `Edit the plan as you wish, then run \`roundfix tdd ${shellQuote(doc)}\`.` };
  return { outcome: 'Clean', next: 'Merging, tagging and publishing are yours to do.' };
}
