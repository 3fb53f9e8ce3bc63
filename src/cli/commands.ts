import { agentsCommands } from './agents/commands.ts';
import type { Commands } from './command.ts';
import { dailyCommands } from './daily/commands.ts';
import { deliverCommands } from './deliver/commands.ts';
import { feedbackCommands } from './feedback/commands.ts';
import { implementCommands } from './implement/commands.ts';
import { repairCommands } from './repair/commands.ts';
import { reviewCommands } from './review/commands.ts';
import { runsCommands } from './runs/commands.ts';
import { setupCommands } from './setup/commands.ts';
import { specsCommands } from './specs/commands.ts';
import { verifyCommands } from './verify/commands.ts';

export const commands: Commands = [
  ...dailyCommands,
  ...implementCommands,
  ...repairCommands,
  ...feedbackCommands,
  ...reviewCommands,
  ...deliverCommands,
  ...verifyCommands,
  ...specsCommands,
  ...runsCommands,
  ...agentsCommands,
  ...setupCommands,
];
