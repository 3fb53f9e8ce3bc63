import type { Commands } from '../command.ts';

export const deliverCommands: Commands = [];
