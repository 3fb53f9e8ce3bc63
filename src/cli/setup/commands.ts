import type { Commands } from '../command.ts';

export const setupCommands: Commands = [];
