import type { Commands } from '../command.ts';

export const reviewCommands: Commands = [];
