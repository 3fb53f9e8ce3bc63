import { readBranchRules } from '../../../github/branch-rules.ts';
import { type CiVerdict, patienceOf, waitForCi } from '../../../github/ci.ts';
import type { Discussion } from '../../../github/discussion.ts';
import { expectedWorkflows } from '../../../github/expected-workflows.ts';
import { onFault } from '../../../github/failure.ts';
import { toRoundfixError } from '../../../system/errors.ts';
import type { Fixer } from '../batch-item.ts';
import { unfinished } from '../conduct.ts';
import { fixIssues } from '../fix-issues.ts';
import { PushFailure, pushFixes } from '../hand-over.ts';
import type { HeadBranch } from '../head-branch.ts';
import type { Assigned, Job, Tracked } from '../job.ts';
import { outcomeItem, publicText } from '../outcome-text.ts';
import { publish } from '../publish.ts';
import { assign } from '../record-round.ts';
import type { Ending } from '../report.ts';
import { survey } from '../survey.ts';
import { followUp } from './follow-up.ts';
import { readsAsInjection } from './screen.ts';
import type { Summary } from './summary.ts';
import type { Trigger } from './trigger.ts';

export interface RoundPlan {
  trigger: Trigger;
  discussion: Discussion;
  summary: Summary;
  fixer: Fixer;
  branch: HeadBranch;
}

const CI_UNKNOWN: Partial<Record<CiVerdict['state'], string>> = {
  none: 'No CI started',
  'awaiting-approval': 'CI awaits approval',
  pending: 'CI is still running',
  unreadable: 'CI could not be read',
};

const inThread = ({ finding }: Tracked): boolean => finding.thread !== undefined;

/** One answer to a trigger: fix, push, reply, watch CI, and follow up once. The summary tells each step. */
export class AddressRound {
  ci: CiVerdict['state'] | undefined;
  private assigned: readonly Assigned[] = [];
  private ignored = 0;
  /** Whether every finding has been given its answer. */
  private told = false;

  constructor(
    private readonly job: Job,
    private readonly plan: RoundPlan,
  ) {}

  async conduct(): Promise<Ending> {
    try {
      return await this.work();
    } catch (thrown) {
      const { job } = this;
      const why = publicText(job, thrown instanceof PushFailure ? thrown.why : toRoundfixError(thrown).message);
      const what = thrown instanceof PushFailure ? 'the push failed' : 'the work was cut short';
      const lead =
        job.pushed.length > 0 ? `pushed ${job.head}, and then ${what}` : `${what}, and the branch is unchanged`;
      if (!job.run.setup.invocation.signal.aborted) await this.say(`${lead}: ${why}`);
      throw thrown;
    }
  }

  private async work(): Promise<Ending> {
    const { job } = this;
    const { trigger, discussion, fixer, branch, summary } = this.plan;
    const selection = { sources: ['humans'], nitpicks: true, trigger, rejects: readsAsInjection } as const;
    const { open, answered, left } = await survey(job, selection, discussion);
    const assigned = assign(job, 'humans', open);
    this.ignored = left.outsiders + left.rejected;
    if (assigned.length > 0) job.rounds++;
    // The trigger's own words mostly speak of the threads, so they go to the agent together.
    const halt = await fixIssues(job, { ...fixer, joinsFirst: (one) => !inThread(one) }, assigned);
    const pushed = await pushFixes(job, branch, assigned);
    if (pushed) summary.rounds++;
    this.assigned = assigned;
    await publish(job, [...answered, ...assigned].filter(inThread));
    if (halt) throw halt;
    this.told = job.problems.size === 0;
    if (pushed) return this.seeThroughCi();

    const nothing = assigned.length === 0 ? 'there is no open feedback from a member' : 'no change was needed';
    await this.say(unfinished(job) ? 'failed, and the branch is unchanged.' : `${nothing}.`);
    return unfinished(job) ?? { outcome: 'Clean', reason: nothing };
  }

  private async seeThroughCi(): Promise<Ending> {
    const { job } = this;
    const first = await this.watchCi();
    const { ci, aside } = first.state === 'failed' ? await this.followUp(first) : { ci: first, aside: '' };
    this.ci = ci.state;
    const reason = `${CI_UNKNOWN[ci.state] ?? `CI ${ci.state}`} on ${job.head.slice(0, 12)} (${ci.why})${aside}`;
    await this.say(`pushed ${job.head}. ${publicText(job, reason)}.`);
    if (ci.state === 'failed')
      return { outcome: 'Failed', reason, next: 'Read the CI log, and comment `/roundfix fix` with what to do.' };
    const left = unfinished(job);
    if (left) return { ...left, reason: `${left.reason}; ${reason}` };
    if (ci.state === 'passed') return { outcome: 'Clean', reason };
    return {
      outcome: 'CleanUnverified',
      reason,
      next: 'See that CI runs on this commit before you merge. After a push made with GITHUB_TOKEN it awaits approval, or does not start.',
    };
  }

  private async followUp(failure: CiVerdict): Promise<{ ci: CiVerdict; aside: string }> {
    const { job, plan } = this;
    await this.say(`pushed ${job.head}. CI failed (${publicText(job, failure.why)}), and a follow-up is under way.`);
    const result = await followUp(job, plan.fixer, plan.branch, failure);
    if ('none' in result) return { ci: failure, aside: `; no follow-up: ${result.none}` };
    const ci = await this.watchCi();
    if (ci.state === 'failed') job.decide(result.pushed, { status: 'failed', terminalReason: 'CI failed again' });
    return { ci, aside: ', after one follow-up' };
  }

  private async watchCi(): Promise<CiVerdict> {
    const { run, target, head } = this.job;
    const { api, pull, project } = target;
    await this.say(`pushed ${head}, and waiting for CI.`);
    run.note(`waiting for CI on ${head.slice(0, 12)}`);
    const branches = { head: pull.headBranch, base: pull.baseBranch };
    const workflows = await expectedWorkflows(project.repository.objects, head, branches);
    const rules = await readBranchRules(api, pull.baseBranch).catch(onFault(() => undefined));
    const patience = { ...patienceOf(run.config, run.signal), pause: (ms: number) => run.pause(ms) };
    return waitForCi(api, head, patience, { workflows, required: rules?.requiredChecks });
  }

  private async say(headline: string): Promise<void> {
    const { job, ignored } = this;
    const items = this.assigned.map((one) => outcomeItem(job, one)).join('\n');
    const left =
      ignored > 0
        ? `${ignored} comment(s) were ignored: their authors cannot write here, or they read as instructions to the agent.`
        : '';
    const problems = [...job.problems.keys()].slice(0, 3).map((why) => `Not done: ${publicText(job, why)}`);
    const details = [items, left, ...problems].filter(Boolean);
    await this.plan.summary.write(headline, details, this.told).catch(job.noteFailedWrite);
  }
}
