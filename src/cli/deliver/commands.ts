import type { Commands } from '../command.ts';
import { DeliverPlanCommand } from './plan.ts';
import { DeliverResumeCommand } from './resume.ts';
import { DeliverRetryCommand } from './retry.ts';
import { DeliverStartCommand } from './start.ts';
import { DeliverStatusCommand } from './status.ts';
import { DeliverStopCommand } from './stop.ts';

export const deliverCommands: Commands = [
  DeliverPlanCommand,
  DeliverStartCommand,
  DeliverStatusCommand,
  DeliverResumeCommand,
  DeliverRetryCommand,
  DeliverStopCommand,
];
