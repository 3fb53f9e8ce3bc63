import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { ReviewingCommand } from '../review/reviewing-command.ts';

export class ImplementCommand extends ReviewingCommand {
  static override paths = [['implement']];
  static override usage = Command.Usage({
    category: 'Specs',
    description: "Run a Spec's Tasks, and land one judged commit for each",
    details: `
      Each Task goes to an agent in a workspace of its own, as soon as the Tasks that it needs have landed. Its work
      lands if its Verification and the repository check pass; if not, the agent gets one feedback turn.

      After a failure, a stop or a crash, the same command continues from the work that was kept.
    `,
    examples: [
      ['Implement a Spec', '$0 implement --spec search'],
      ['See the order, the agents and the checks first', '$0 implement --spec search --dry-run'],
      ['Try a failed Task again, with a hint', '$0 implement --spec search --task task_02 --note "Use the index"'],
    ],
  });

  spec = Option.String('--spec', { required: true, description: "The Spec's slug or folder" });
  task = Option.String('--task', { description: 'Run only this Task, and those that it needs' });
  branch = Option.String('--branch', { description: 'Land on this branch, and leave the checkout alone' });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Print the order, agents and checks; change nothing' });
  guidance = Option.String('--note', { description: 'Guidance to add to each prompt' });
  fresh = Option.Boolean('--fresh', false, { description: 'Start unfinished Tasks over, without their kept work' });
  review = Option.Boolean('--review', false, { description: 'Then review and fix, until the reviewers approve' });

  protected override get startsAgent(): boolean {
    return !this.dryRun;
  }

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const { spec, task, branch, allowRed, acceptTestChanges, guidance: note, fresh } = this;
    const { planImplementation } = await import('../../workflows/implement/plan.ts');
    const view = await import('../../views/implement.ts');
    const plan = await planImplementation(invocation, { spec, task, branch, allowRed, acceptTestChanges, note, fresh });
    if (this.dryRun) {
      const preview = (await import('../../workflows/implement/preview.ts')).previewOf(plan, invocation);
      this.report({ schema: 'roundfix/implement-plan/v1', ...preview }, () => view.previewView(preview));
      return 0;
    }

    const review = this.review ? await import('../../workflows/review/spec-review.ts') : undefined;
    const followUp = review?.planSpecReview(plan, invocation, this.reviewerNames);
    const result = await (await import('../../workflows/implement/implement.ts')).implement(plan, invocation);
    if (followUp && result.outcome === 'Clean') {
      if (!this.wantsJson) this.print(view.implementView(result));
      return this.reviewAndFix(followUp, invocation, view.implementDocument(result));
    }
    this.report(view.implementDocument(result), () => view.implementView(result));
    if (result.next) this.note(`next: ${result.next}`);
    if (result.error?.kind === 'interrupted') return this.exitCodeFor(result.error);
    return result.outcome === 'Clean' || result.outcome === 'Stopped' ? 0 : 1;
  }
}
