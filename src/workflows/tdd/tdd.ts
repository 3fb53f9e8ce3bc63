import { selectAgents } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import { type BranchEnding, type BranchRequest, workOnBranch } from '../../engine/branch.ts';
import { chooseDestination } from '../../engine/destination.ts';
import { openProject } from '../../engine/project.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import { shellQuote } from '../../system/text.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import { featureName, openFeature } from './feature.ts';
import { RoundStopped } from './stop.ts';
import { type FeatureProgress, workFeature } from './work-feature.ts';

interface TddRequest {
  doc: string;
  planOnly: boolean;
  /** Sets aside the kept work of the unfinished round. */
  fresh: boolean;
}

export interface TddResult extends TddReport, BranchEnding {
  runId: string;
}

interface TddReport extends FeatureProgress {
  feature: string;
  plan: string;
  branch: string;
  /** The ref that holds the work of a round that stopped. */
  keptAt?: string;
}

export async function tdd(request: TddRequest, invocation: RunInvocation): Promise<TddResult> {
  const project = await openProject(invocation);
  const { repository } = project;
  const config = loadConfig(repository.root, invocation);
  const destination = await chooseDestination(repository, config, featureName(request.doc));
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
  const branchRequest: BranchRequest = {
    project,
    config,
    invocation,
    kind: 'tdd',
    target: `feature:${docPath}`,
    scope: `tdd:${docPath}`,
    destination,
    start: { ...start, subject: `docs: update the feature ${feature.name}` },
    check: { command: check, onRed: 'refuse-unless-no-tests' },
    // A round lands whole or not at all.
    startsAnew: true,
  };
  const report: TddReport = { rounds: [], feature: docPath, plan: planPath, branch };
  return workOnBranch(branchRequest, report, async (run) => {
    if (request.fresh) for (const key of run.kept.items) run.kept.ignore(key);
    await workFeature({ run, feature, check, branch }, report, request.planOnly).catch((thrown: unknown) => {
      const current = report.rounds.find(({ status }) => status === 'pending');
      if (current) current.status = 'stopped';
      if (thrown instanceof RoundStopped) report.keptAt = thrown.keptAt;
      throw thrown;
    });
    const next = request.planOnly
      ? `Edit the plan as you wish, then run \`roundfix tdd ${shellQuote(request.doc)}\`.`
      : 'Merging, tagging and publishing are yours to do.';
    return { outcome: 'Clean', next };
  });
}
