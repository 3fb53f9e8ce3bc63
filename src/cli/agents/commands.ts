import type { Commands } from '../command.ts';

export const agentsCommands: Commands = [];
