import type { Commands } from '../command.ts';
import { AnswerCommand } from './answer.ts';
import { DoCommand } from './do.ts';
import { StatusCommand } from './status.ts';

export const dailyCommands: Commands = [DoCommand, StatusCommand, AnswerCommand];
