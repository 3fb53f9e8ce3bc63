import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class SkillsInstallCommand extends ReportingCommand {
  static override paths = [['skills', 'install']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Install or refresh the skills for Claude, Codex or OpenCode',
    details: `
      The project target is .agents/skills, which Codex and OpenCode read. The others are each agent's own folder in
      your home, and all is the three of them.
    `,
    examples: [
      ['Install into this repository', '$0 skills install'],
      ['Install into this repository for Claude Code', '$0 skills install --dir .claude/skills'],
      ['Install for all your agents and projects', '$0 skills install --target all'],
    ],
  });

  target = Option.String('--target', { description: 'project (the default), codex, claude, opencode or all' });
  dir = Option.String('--dir', { description: 'Install into this folder instead' });
  force = Option.Boolean('--force', false, { description: 'Replace skills that were edited' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { namedFolders } = await import('../../workflows/setup/skills/places.ts');
    const { installSkills } = await import('../../workflows/setup/skills/install.ts');
    const { skillActions, skillActionsView } = await import('../../views/skills.ts');
    const found = installSkills(await namedFolders(invocation, this), this.force);
    this.report({ schema: 'roundfix/skills-install/v1', folders: skillActions(found) }, () => skillActionsView(found));
    return 0;
  }
}
