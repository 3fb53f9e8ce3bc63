import type { Commands } from '../command.ts';
import { CycleCommand } from './cycle.ts';
import { ReviewDisposeCommand } from './dispose.ts';
import { ReviewCommand } from './review.ts';
import { TddCommand } from './tdd.ts';

export const reviewCommands: Commands = [ReviewCommand, ReviewDisposeCommand, CycleCommand, TddCommand];
