import type { Commands } from '../command.ts';
import { HookCommand } from './hook.ts';

export const agentsCommands: Commands = [HookCommand];
