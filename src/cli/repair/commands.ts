import type { Commands } from '../command.ts';

export const repairCommands: Commands = [];
