import type { Commands } from '../command.ts';
import { ImplementCommand } from './implement.ts';

export const implementCommands: Commands = [ImplementCommand];
