import type { Commands } from '../command.ts';

export const feedbackCommands: Commands = [];
