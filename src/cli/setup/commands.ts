import type { Commands } from '../command.ts';
import { HelpCommand } from './help.ts';

export const setupCommands: Commands = [HelpCommand];
