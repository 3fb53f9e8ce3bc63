import type { Commands } from '../command.ts';
import { RepairCommand } from './repair.ts';

export const repairCommands: Commands = [RepairCommand];
