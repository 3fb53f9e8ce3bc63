import type { Commands } from '../command.ts';
import { VerifyCommand } from './verify.ts';

export const verifyCommands: Commands = [VerifyCommand];
