import { selectAgents } from '../../agents/profiles.ts';
import type { Config } from '../../config/schema.ts';
import { conductRun, preflightLanding } from '../../engine/conduct-run.ts';
import { endingOf } from '../../engine/halt.ts';
import type { RunInvocation, RunSetup } from '../../engine/run.ts';
import { toRoundfixError } from '../../system/errors.ts';
import { someOf, threeDigits } from '../../system/text.ts';
import type { Fixer } from './batch-item.ts';
import { Job } from './job.ts';
import { type Ending, type FeedbackReport, reportOn } from './report.ts';
import { runSetupFor, type Target } from './target.ts';

/** All that is settled before a Run that fixes Review Issues begins. */
export interface FixPlan extends Pick<RunSetup, 'checkedAs'> {
  kind: string;
  target: Target;
  config: Config;
  roots: readonly [string, ...string[]];
  head: string;
  fixer: Fixer;
}

export type FeedbackResult = FeedbackReport & { runId: string };

/** Runs `work` as a Run. Whatever cuts it short, there is a report of what was done. */
export async function conductJob(
  plan: FixPlan,
  invocation: RunInvocation,
  work: (job: Job) => Promise<Ending>,
): Promise<FeedbackResult> {
  const { kind, target, config, roots, head, checkedAs } = plan;
  await preflight(plan, invocation);
  return conductRun({ ...runSetupFor(kind, target, config, invocation), checkedAs }, async (run) => {
    const job = new Job(run, target, roots);
    job.head = head;
    return reportOn(job, await work(job).catch((thrown) => ({ ...endingOf(thrown), error: toRoundfixError(thrown) })));
  });
}

/** The ending of a Run that left issues failed, or could not tell GitHub all; undefined if it did neither. */
export function unfinished(job: Job): Ending | undefined {
  const failed = [...job.handled.values()].filter(({ issue }) => issue.status === 'failed');
  const [[why, hint] = []] = job.problems;
  const numbers = someOf(failed.map(({ issue }) => threeDigits(issue.number)));
  const reasons = [...(failed.length > 0 ? [`issue(s) ${numbers} failed`] : []), ...(why ? [why] : [])];
  if (reasons.length === 0) return undefined;
  return {
    outcome: 'Unresolved',
    reason: reasons.join('; '),
    next: hint ?? `Try again with \`roundfix resolve --pr ${job.target.pull.number}\`, or answer them yourself.`,
  };
}

async function preflight({ target, config, head, fixer }: FixPlan, invocation: RunInvocation): Promise<void> {
  const choice = fixer.agent ? { agent: fixer.agent } : (invocation.choice ?? {});
  const { source, selections } = selectAgents(config, invocation.env, choice, fixer.category);
  await preflightLanding({ project: target.project, config, invocation }, head);
  if (source === 'installed')
    invocation.note(`Using ${selections[0]?.agent}, the first installed agent; --agent names another.`);
}
