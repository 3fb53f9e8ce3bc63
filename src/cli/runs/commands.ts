import type { Commands } from '../command.ts';
import { AttachCommand } from './attach.ts';
import { EventsCommand } from './events.ts';
import { GcCommand } from './gc.ts';
import { GcSanitizeCommand } from './gc-sanitize.ts';
import { MigrateCommand } from './migrate.ts';
import { ReconcileCommand } from './reconcile.ts';
import { RunsCommand } from './runs.ts';
import { RunsCausesCommand } from './runs-causes.ts';
import { RunsDiffCommand } from './runs-diff.ts';
import { RunsListCommand } from './runs-list.ts';
import { RunsShowCommand } from './runs-show.ts';
import { SettleCommand } from './settle.ts';
import { StopCommand } from './stop.ts';
import { StorageReportCommand } from './storage-report.ts';
import { StorageVerifyCommand } from './storage-verify.ts';
import { WindowClearCommand } from './window-clear.ts';
import { WindowSetCommand } from './window-set.ts';
import { WindowShowCommand } from './window-show.ts';

export const runsCommands: Commands = [
  RunsCommand,
  RunsListCommand,
  RunsShowCommand,
  RunsDiffCommand,
  RunsCausesCommand,
  AttachCommand,
  EventsCommand,
  StopCommand,
  SettleCommand,
  WindowSetCommand,
  WindowShowCommand,
  WindowClearCommand,
  ReconcileCommand,
  GcCommand,
  GcSanitizeCommand,
  StorageReportCommand,
  StorageVerifyCommand,
  MigrateCommand,
];
