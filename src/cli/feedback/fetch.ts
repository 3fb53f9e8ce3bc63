import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { toRoundfixError } from '../../system/errors.ts';
import { wholeNumber } from '../flag-values.ts';
import { RunCommand } from '../run-command.ts';
import { targetFlags, targetRequest } from './target-flags.ts';

export class FetchCommand extends RunCommand {
  static override paths = [['fetch']];
  static override usage = Command.Usage({
    category: 'Pull requests',
    description: "Write a pull request's open findings as a Round of Review Issue files",
    details: `
      It reads every open thread, and the findings that bots leave only in the body of a review. It starts no agent and
      changes nothing on GitHub. When nothing is new, the newest Round is used again.
    `,
    examples: [
      ["Fetch CodeRabbit's findings", '$0 fetch --pr 12'],
      ['Fetch those of every bot, and of people with write permission', '$0 fetch --pr 12 --source all'],
    ],
  });

  pr = targetFlags.pr();
  source = targetFlags.source();
  spec = targetFlags.spec();
  artifactDir = targetFlags.artifactDir();
  baseRepo = targetFlags.baseRepo();
  headRepo = targetFlags.headRepo();
  headBranch = targetFlags.headBranch();
  skipIntegrity = targetFlags.skipIntegrity();
  round = Option.String('--round', 'auto', { description: 'The number to give the Round, or auto' });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const round = this.round === 'auto' ? undefined : wholeNumber('--round', this.round);
    const { fetchFeedback } = await import('../../workflows/feedback/fetch.ts');
    const view = await import('../../views/feedback.ts');
    const result = await fetchFeedback(invocation, { ...targetRequest(this), round }).catch((thrown: unknown) => {
      const { kind, message: reason } = toRoundfixError(thrown);
      const document = { schema: 'roundfix/fetch/v1', outcome: 'Failed', reason, issues: null };
      if (kind === 'infrastructure') this.report(document, () => view.ISSUES_UNKNOWN);
      throw thrown;
    });
    this.report({ schema: 'roundfix/fetch/v1', outcome: 'Fetched', ...result }, () => view.fetchView(result));
    return 0;
  }
}
