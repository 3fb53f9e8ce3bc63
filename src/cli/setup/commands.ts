import type { Commands } from '../command.ts';
import { HelpCommand } from './help.ts';
import { ReleasePlanCommand } from './release-plan.ts';

export const setupCommands: Commands = [HelpCommand, ReleasePlanCommand];
