import type { Commands } from '../command.ts';

export const specsCommands: Commands = [];
