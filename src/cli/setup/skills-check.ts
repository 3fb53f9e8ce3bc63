import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class SkillsCheckCommand extends ReportingCommand {
  static override paths = [['skills', 'check']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Compare the installed skills with those of this version',
    details: `
      Exit 1 means that one is missing, outdated or edited. Where they were never installed it exits 0, unless --target
      or --dir names the place.
    `,
    examples: [['Check every folder that has them', '$0 skills check']],
  });

  target = Option.String('--target', { description: 'Check only project, codex, claude, opencode or all' });
  dir = Option.String('--dir', { description: 'Check this skills folder instead' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { checkRequestedSkills } = await import('../../workflows/setup/skills/check.ts');
    const { skillStatesView } = await import('../../views/skills.ts');
    const folders = await checkRequestedSkills(invocation, this);
    const ok = folders.every(({ skills }) => skills.every(({ state }) => state === 'current'));
    this.report({ schema: 'roundfix/skills-check/v1', ok, folders }, () => skillStatesView(folders));
    return ok ? 0 : 1;
  }
}
