import type { Commands } from '../command.ts';

export const runsCommands: Commands = [];
