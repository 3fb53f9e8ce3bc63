import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import { AgentCommand } from '../agent-command.ts';
import { wholeNumber } from '../flag-values.ts';
import { exitCodeOf } from './exit-code.ts';
import { targetFlags } from './target-flags.ts';

export class AddressCommand extends AgentCommand {
  static override paths = [['address']];
  static override usage = Command.Usage({
    category: 'Pull requests',
    description: "Answer a member's request for changes, as one CI step",
    details: `
      It starts on a review that requests changes, or a comment with a line that starts "/roundfix fix", from someone
      with write permission. It fixes the members' open threads, pushes, replies, watches CI, and follows up once on a
      failure. Config and checks come from the base branch. Any other event is skipped, with exit 0.
    `,
    examples: [
      ['In GitHub Actions, where GITHUB_EVENT_PATH names the event', '$0 address'],
      ["Answer a pull request's newest request", '$0 address --pr 12'],
    ],
  });

  pr = Option.String('--pr', { description: "The pull request's number" });
  event = Option.String('--event', { description: 'A GitHub event file; the default is GITHUB_EVENT_PATH' });
  baseRepo = targetFlags.baseRepo();
  maxRounds = Option.String('--max-rounds', { description: 'The most rounds that may push to one pull request' });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const maxRounds = this.maxRounds === undefined ? undefined : wholeNumber('--max-rounds', this.maxRounds);
    const request = { ...this.subject(invocation), baseRepo: this.baseRepo, maxRounds };
    const { addressFeedback } = await import('../../workflows/feedback/address/address.ts');
    const view = await import('../../views/feedback.ts');
    const result = await addressFeedback(invocation, request);
    if ('next' in result) this.next = result.next;
    this.report(view.feedbackDocument('address', result), () => view.addressView(result));
    return 'skipped' in result ? 0 : exitCodeOf(result);
  }

  private subject({ env }: RunInvocation): { pr: number } | { event: string } {
    const event = this.event ?? env.GITHUB_EVENT_PATH;
    if (this.pr !== undefined && this.event === undefined) return { pr: wholeNumber('--pr', this.pr) };
    if (this.pr === undefined && event) return { event };
    const message = event ? '--pr and --event cannot be combined' : 'no pull request and no event was named';
    throw new RoundfixError('usage', message, { hint: 'Pass either --pr <n> or --event <file>.' });
  }
}
