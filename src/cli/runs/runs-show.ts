import { join, resolve } from 'node:path';
import { Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { isTerminal, wantsColor } from '../../views/color.ts';
import type { RunReport } from '../../workflows/runs/run-report.ts';
import { ReportingCommand } from '../command.ts';

export class RunsShowCommand extends ReportingCommand {
  static override paths = [['runs', 'show']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: "Show each Task's label, its agent's words, and its time, cost and logs",
    details: "With --html, the page goes to `file`, to stdout for `-`, or else into the Run's folder.",
    examples: [
      ['The newest Run', '$0 runs show last'],
      ['One page with the graph, a timeline and the diffs', '$0 runs show last --html run.html'],
    ],
  });

  runId = Option.String({ name: 'run-id' });
  file = Option.String({ name: 'file', required: false });
  html = Option.String('--html', false, {
    tolerateBoolean: true,
    description: 'Write a self-contained page, and print its path',
  });

  protected async perform(invocation: Invocation): Promise<number> {
    const [runId, file] = this.operands();
    const { stdout, env, cwd } = this.context;
    const { findRun } = await import('../../workflows/runs/find-runs.ts');
    const { readRunReport } = await import('../../workflows/runs/run-report.ts');
    const { runShowDocument, runShowView } = await import('../../views/run-show.ts');
    const report = readRunReport(await findRun(invocation, runId), invocation.env);
    if (this.html) await this.writePage(report, file, invocation);
    else if (this.wantsJson || !isTerminal(stdout)) this.report(runShowDocument(report), () => runShowView(report));
    else this.printAsIs((await import('../../views/run-sheet.ts')).runSheet(report, wantsColor(env, stdout), cwd));
    return 0;
  }

  /** The page's file may be joined to `--html`, or stand on either side of the id. */
  private operands(): [runId: string, file?: string] {
    const { runId, file, html } = this;
    if (file === undefined) return [runId, typeof html === 'string' ? html : undefined];
    if (html === true) return runId.endsWith('.html') ? [file, runId] : [runId, file];
    const hint = 'roundfix runs show <run-id> [--json | --html [file]]';
    throw new RoundfixError('usage', `unexpected argument "${file}"`, { hint });
  }

  private async writePage(report: RunReport, file: string | undefined, invocation: Invocation): Promise<void> {
    const { diffsOfRun } = await import('../../workflows/runs/item-diffs.ts');
    const { PAGE_MARK, runPage } = await import('../../views/run-page/page.ts');
    const { writeAtomic } = await import('../../system/files.ts');
    const { requireReplaceable } = await import('../../system/replaceable.ts');
    const page = runPage(report, await diffsOfRun(invocation, report.run, report.items, 'text'));
    if (file === '-') return this.print(page);
    const path = resolve(invocation.cwd, file ?? join(report.folder, 'report.html'));
    requireReplaceable(path, PAGE_MARK);
    writeAtomic(path, page);
    this.report({ schema: 'roundfix/runs-page/v1', runId: report.run.id, path }, () => path);
  }
}
