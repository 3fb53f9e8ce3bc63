import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import { RunCommand } from '../run-command.ts';

const EXIT_CODES = { verified: 0, failed: 1, 'needs-person': 3 };

export class VerifyCommand extends RunCommand {
  static override paths = [['verify']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: "Re-check a branch's verdicts from git alone",
    details: `
      Says of each commit whether its tree is still the one that was judged, and lists those with no verdict. Exit 1 if
      a change was altered, and 3 if it was only rebased. The default range is what this branch adds to the default one.

      With --rerun, each is judged again, with the checks as its parent had them. With --diff, the whole branch is
      judged as one change, whoever wrote it. Exit 1 is then a rejection, and 3 a label that needs a person.
    `,
    examples: [
      ['Check this branch', '$0 verify'],
      ['Judge each commit again after a rebase', '$0 verify main..HEAD --rerun'],
      ["Look for test tampering in anyone's branch", '$0 verify --diff origin/main'],
      ['Judge what you have not committed yet', '$0 verify --diff HEAD --uncommitted'],
    ],
  });

  range = Option.String({ name: 'range', required: false });
  rerun = Option.Boolean('--rerun', false, { description: 'Judge each commit again through the gate' });
  diff = Option.String('--diff', { description: 'Judge all that has changed since this base' });
  uncommitted = Option.Boolean('--uncommitted', false, { description: 'With --diff, judge the working tree as it is' });
  acceptTestChanges = Option.Boolean('--accept-test-changes', false, {
    description: 'Permit changes to existing tests',
  });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const { range, rerun, diff, uncommitted, acceptTestChanges } = this;
    if (uncommitted && diff === undefined) {
      throw new RoundfixError('usage', '--uncommitted needs --diff', {
        hint: 'roundfix verify --diff HEAD --uncommitted',
      });
    }
    if (diff !== undefined && (rerun || range?.includes('..'))) {
      const hint = 'Use `roundfix verify <range> --rerun`, or `roundfix verify --diff <base>` with at most one branch.';
      throw new RoundfixError('usage', `--diff cannot be combined with ${rerun ? '--rerun' : 'a range'}`, { hint });
    }
    const { verifyDiff, verifyRange } = await import('../../workflows/verify/verify.ts');
    const views = await import('../../views/verify.ts');
    if (diff !== undefined) {
      const report = await verifyDiff(diff, { range, uncommitted, acceptTestChanges }, invocation);
      this.report(views.diffDocument(report), () => views.diffView(report));
      return EXIT_CODES[report.outcome];
    }
    const report = await verifyRange({ range, rerun, acceptTestChanges }, invocation);
    this.report(views.rangeDocument(report), () => views.rangeView(report));
    if (report.outcome !== 'verified' && !rerun) this.next = `roundfix verify ${report.range} --rerun`;
    return EXIT_CODES[report.outcome];
  }
}
