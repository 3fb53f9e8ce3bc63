import type { Commands } from '../command.ts';
import { SpecImportCommand } from './import.ts';

export const specsCommands: Commands = [SpecImportCommand];
