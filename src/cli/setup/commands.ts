import type { Commands } from '../command.ts';
import { BaselineCommand } from './baseline.ts';
import { BaselineApplyCommand } from './baseline-apply.ts';
import { BaselinePlanCommand } from './baseline-plan.ts';
import { BaselineProfileInitCommand } from './baseline-profile-init.ts';
import { BaselineProfileShowCommand } from './baseline-profile-show.ts';
import { BaselineUpdateCommand } from './baseline-update.ts';
import { CompleteCommand } from './complete.ts';
import { CompletionCommand } from './completion.ts';
import { HelpCommand } from './help.ts';
import { InitCommand } from './init.ts';
import { ReleasePlanCommand } from './release-plan.ts';
import { SkillsCheckCommand } from './skills-check.ts';
import { SkillsInstallCommand } from './skills-install.ts';
import { SkillsListCommand } from './skills-list.ts';
import { UpgradeCommand } from './upgrade.ts';

export const setupCommands: Commands = [
  ReleasePlanCommand,
  InitCommand,
  SkillsListCommand,
  SkillsCheckCommand,
  SkillsInstallCommand,
  BaselineCommand,
  BaselinePlanCommand,
  BaselineApplyCommand,
  BaselineUpdateCommand,
  BaselineProfileShowCommand,
  BaselineProfileInitCommand,
  UpgradeCommand,
  CompletionCommand,
  CompleteCommand,
  HelpCommand,
];
