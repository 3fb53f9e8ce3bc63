import type { Commands } from '../command.ts';

export const verifyCommands: Commands = [];
