import { Command } from 'clipanion';
import { ReportingCommand } from '../command.ts';

export class SkillsListCommand extends ReportingCommand {
  static override paths = [['skills', 'list']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'List the skills that teach an agent to use Roundfix',
    examples: [['See what ships', '$0 skills list']],
  });

  protected async perform(): Promise<number> {
    const { bundledSkills } = await import('../../workflows/setup/skills/bundle.ts');
    const { skillListView } = await import('../../views/skills.ts');
    const skills = bundledSkills().map(({ name, description }) => ({ name, description }));
    this.report({ schema: 'roundfix/skills-list/v1', skills }, () => skillListView(skills));
    return 0;
  }
}
