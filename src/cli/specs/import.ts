import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class SpecImportCommand extends ReportingCommand {
  static override paths = [['spec', 'import']];
  static override usage = Command.Usage({
    category: 'Specs',
    description: 'Turn a task list that you already have into a Spec',
    details: `
      Reads checklists, plans with a heading for each task, GitHub issues, and the files of Spec Kit, Kiro, OpenSpec,
      Task Master, Compozy, Ralph, beads, Cursor, GSD, Backlog.md and BMAD. It keeps order, dependencies, details and
      what is done, and reports what it leaves out. No command is ever taken from the list. When an imported Task lands,
      the same commit ticks it in the list.
    `,
    examples: [
      ['Import a Spec Kit list', '$0 spec import specs/001-user-auth/tasks.md'],
      ['Import a checklist, with its check', '$0 spec import TODO.md --slug cleanup --verify "npm test"'],
      ['Import the GitHub issues that have a label', '$0 spec import --issues ready'],
    ],
  });

  source = Option.String({ name: 'file-or-folder', required: false });
  issues = Option.String('--issues', { description: 'Import the GitHub issues of this label or milestone' });
  slug = Option.String('--slug', { description: "The Spec's name; by default, the list's" });
  verify = Option.Array('--verify', [], { description: "Each Task's Verification; by default, the repository check" });
  tag = Option.String('--tag', { description: 'The Task Master tag to read; by default, master' });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Report without writing anything' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { applyImport, planImport } = await import('../../workflows/specs/import.ts');
    const { importView } = await import('../../views/import-report.ts');
    const { source, issues, slug, verify, tag, dryRun } = this;
    const plan = await planImport({ source, issues, slug, verify, tag }, invocation);
    if (!dryRun) applyImport(plan);
    this.report({ schema: 'roundfix/spec-import/v1', dryRun, ...plan.report }, () => importView(plan.report, dryRun));
    return 0;
  }
}
