import type { Commands } from '../command.ts';
import { AttachCommand } from './attach.ts';
import { EventsCommand } from './events.ts';
import { MigrateCommand } from './migrate.ts';
import { RunsCommand } from './runs.ts';
import { RunsCausesCommand } from './runs-causes.ts';
import { RunsListCommand } from './runs-list.ts';
import { RunsShowCommand } from './runs-show.ts';
import { StopCommand } from './stop.ts';
import { StorageVerifyCommand } from './storage-verify.ts';
import { WindowClearCommand } from './window-clear.ts';
import { WindowSetCommand } from './window-set.ts';
import { WindowShowCommand } from './window-show.ts';

export const runsCommands: Commands = [
  RunsCommand,
  RunsListCommand,
  RunsShowCommand,
  RunsCausesCommand,
  AttachCommand,
  EventsCommand,
  StopCommand,
  WindowSetCommand,
  WindowShowCommand,
  WindowClearCommand,
  StorageVerifyCommand,
  MigrateCommand,
];
