import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { ImplementResult } from '../../workflows/implement/implement.ts';
import type { ImplementPlan, ImplementRequest } from '../../workflows/implement/plan.ts';
import { bestOfOption } from '../agent-command.ts';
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

  spec = Option.String('--spec', { description: "The Spec's slug or folder" });
  task = Option.String('--task', { description: 'Run only this Task, and those that it needs' });
  branch = Option.String('--branch', { description: 'Land on this branch, and leave the checkout alone' });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Print the order, agents and checks; change nothing' });
  guidance = Option.String('--note', { description: 'Guidance to add to each prompt' });
  fresh = Option.Boolean('--fresh', false, { description: 'Start unfinished Tasks over, without their kept work' });
  override bestOf = bestOfOption();
  review = Option.Boolean('--review', false, { description: 'Then review and fix, until the reviewers approve' });
  exportTo = Option.String('--export', { description: "Write one Task's proposal to this git bundle; land nothing" });
  importFrom = Option.String('--import', { description: 'Judge and land the bundles in this folder, with no agent' });

  protected override get startsAgent(): boolean {
    return !this.dryRun && this.importFrom === undefined;
  }

  /** Asked here, since a detached Run has no terminal to ask on. */
  protected override async perform(invocation: RunInvocation): Promise<number> {
    if (this.spec === undefined && (this.exportTo ?? this.importFrom) === undefined && this.input) {
      this.spec = await (await import('./choose-spec.ts')).chooseSpec(this.context, invocation);
      if (this.spec !== undefined) this.context.args = this.context.args.toSpliced(1, 0, `--spec=${this.spec}`);
    }
    return super.perform(invocation);
  }

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const { spec, task, branch, allowRed, acceptTestChanges, guidance: note, fresh } = this;
    const request = { spec, task, branch, allowRed, acceptTestChanges, note, fresh };
    this.checkFlags();
    if (this.exportTo !== undefined) return this.exportTask(invocation, request, this.exportTo);
    const plan = await (await import('../../workflows/implement/plan.ts')).planImplementation(invocation, request);
    if (this.dryRun) return this.preview(plan, invocation);
    if (this.review) return this.implementAndReview(plan, invocation);
    if (this.importFrom !== undefined) {
      const { importBundles } = await import('../../workflows/implement/import-bundles.ts');
      return this.reportTasks(await importBundles(plan, invocation, this.importFrom));
    }
    const { implement } = await import('../../workflows/implement/implement.ts');
    return this.reportTasks(await implement(plan, invocation));
  }

  private async implementAndReview(plan: ImplementPlan, invocation: RunInvocation): Promise<number> {
    const { implementAndReview } = await import('../../workflows/review/spec-review.ts');
    const { implementDocument, implementView } = await import('../../views/implement.ts');
    const { implemented, reviewed } = await implementAndReview(plan, invocation, {
      reviewers: this.reviewerNames,
      onImplemented: this.wantsJson ? undefined : (result) => this.print(implementView(result)),
    });
    return reviewed ? this.reportFix(reviewed, implementDocument(implemented)) : this.reportTasks(implemented);
  }

  private async reportTasks(result: ImplementResult): Promise<number> {
    const { implementDocument, implementView } = await import('../../views/implement.ts');
    this.report(implementDocument(result), () => implementView(result));
    this.next = result.next;
    if (result.error?.kind === 'interrupted') return this.exitCodeFor(result.error);
    return result.outcome === 'Clean' || result.outcome === 'Stopped' ? 0 : 1;
  }

  private async preview(plan: ImplementPlan, invocation: RunInvocation): Promise<number> {
    const preview = (await import('../../workflows/implement/preview.ts')).previewOf(plan, invocation);
    const { previewView } = await import('../../views/implement.ts');
    this.report({ schema: 'roundfix/implement-plan/v1', ...preview }, () => previewView(preview));
    return 0;
  }

  private async exportTask(invocation: RunInvocation, request: ImplementRequest, file: string): Promise<number> {
    const result = await (await import('../../workflows/implement/export-task.ts')).exportTask(
      invocation,
      request,
      file,
    );
    const { exportView } = await import('../../views/implement.ts');
    this.report({ schema: 'roundfix/implement-export/v1', ...result }, () => exportView(result));
    return result.outcome === 'Clean' ? 0 : 1;
  }

  private checkFlags(): void {
    const { spec, task, branch, dryRun, review, exportTo, importFrom } = this;
    const refuse = (message: string, example: string): never => {
      throw new RoundfixError('usage', message, { hint: `roundfix implement --spec <slug>${example}` });
    };
    if (exportTo !== undefined) {
      const isAlone = task !== undefined && importFrom === undefined && branch === undefined && !dryRun && !review;
      if (!isAlone)
        refuse(
          '--export needs --task, and goes with none of --import, --branch, --dry-run and --review',
          ' --task <id> --export <file>',
        );
    } else if (importFrom !== undefined) {
      if (task !== undefined || dryRun || review)
        refuse('--import goes with none of --task, --dry-run and --review', ' --import <dir>');
    } else if (spec === undefined) refuse('--spec is required; `roundfix spec list` shows the Specs', '');
  }
}
