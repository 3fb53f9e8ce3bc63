import type { Commands } from '../command.ts';

export const implementCommands: Commands = [];
