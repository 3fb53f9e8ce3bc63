import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import { bestOfOption } from '../agent-command.ts';
import { JobCommand } from './job-command.ts';

export class DoCommand extends JobCommand {
  static override paths = [['do']];
  static override usage = Command.Usage({
    category: 'Daily',
    description: 'Hand one job to an agent, and get a judged branch',
    details: `
      The job starts from HEAD and lands on a branch of its own, so your checkout stays as it is. Start as many as you
      like: past runs.max_active they wait their turn. \`roundfix status\` shows how each ended.

      Exits 0 when the work has landed, 1 when it failed, and 3 when the agent has a question.
    `,
    examples: [
      ['One small job, in the background', '$0 do "Add a --limit flag to search" --detach'],
      ['With a check of its own', '$0 do "Reject an empty title" --verify "npm test -- title"'],
      ['From an issue to a pull request', '$0 do --issue 42 --review --pr'],
    ],
  });

  request = Option.String({ name: 'request', required: false });
  from = Option.String('--from', { description: 'A file that holds the request' });
  issue = Option.String('--issue', { description: 'The GitHub issue to resolve, as its number or URL' });
  branch = Option.String('--branch', { description: 'The name of the new branch' });
  verify = Option.String('--verify', { description: 'A command that must pass, besides the repository check' });
  review = Option.Boolean('--review', false, { description: 'Then review and fix, until the reviewers approve' });
  hold = Option.Boolean('--hold', false, { description: 'Hold a patch for `repair --apply`, and make no branch' });
  pr = Option.Boolean('--pr', false, { description: 'Push the branch, and open a pull request with the verdict' });
  override bestOf = bestOfOption();

  protected async conduct(invocation: RunInvocation): Promise<number> {
    this.checkFlags();
    const { startJob } = await import('../../workflows/do/job.ts');
    const { doJob } = await import('../../workflows/do/do.ts');
    const { request: text, from, issue, branch, verify, hold, pr, allowRed, acceptTestChanges } = this;
    const review = this.review || this.reviewers !== undefined ? { reviewers: this.reviewerNames } : undefined;
    const options = { branch, verify, review, pr, allowRed, acceptTestChanges };
    return this.reportJob(await doJob(await startJob({ text, from, issue, hold, options }, invocation), invocation));
  }

  private checkFlags(): void {
    const refuse = (message: string): never => {
      throw new RoundfixError('usage', message, { hint: 'See `roundfix do --help`.' });
    };
    if (this.hold && this.pr) refuse('--hold makes no branch, so --pr has nothing to push');
    if (this.hold && this.branch !== undefined) refuse('--hold makes no branch, so --branch has nothing to name');
    if (this.verify?.trim() === '') refuse('--verify needs a command');
  }
}
