import { agentsCommands } from './agents/commands.ts';
import type { Commands } from './command.ts';
import { dailyCommands } from './daily/commands.ts';
import { deliverCommands } from './deliver/commands.ts';
import { feedbackCommands } from './feedback/commands.ts';
import { ImplementCommand } from './implement/implement.ts';
import { RepairCommand } from './repair/repair.ts';
import { reviewCommands } from './review/commands.ts';
import { runsCommands } from './runs/commands.ts';
import { setupCommands } from './setup/commands.ts';
import { specsCommands } from './specs/commands.ts';
import { VerifyCommand } from './verify/verify.ts';

export const commands: Commands = [
  ...dailyCommands,
  ImplementCommand,
  RepairCommand,
  ...feedbackCommands,
  ...reviewCommands,
  ...deliverCommands,
  VerifyCommand,
  ...specsCommands,
  ...runsCommands,
  ...agentsCommands,
  ...setupCommands,
];
