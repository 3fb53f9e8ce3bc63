import type { Commands } from '../command.ts';
import { ArchiveCommand } from './archive.ts';
import { SpecAuditCommand } from './audit.ts';
import { SpecCheckCommand } from './check.ts';
import { SpecImportCommand } from './import.ts';
import { SpecListCommand } from './list.ts';
import { SpecNewCommand } from './new.ts';
import { QaReportAcceptCommand } from './qa-report-accept.ts';
import { ReopenCommand } from './reopen.ts';
import { SpecShowCommand } from './show.ts';
import { SupersedeCommand } from './supersede.ts';

export const specsCommands: Commands = [
  SpecNewCommand,
  SpecImportCommand,
  SpecListCommand,
  SpecShowCommand,
  SpecCheckCommand,
  SpecAuditCommand,
  QaReportAcceptCommand,
  ReopenCommand,
  ArchiveCommand,
  SupersedeCommand,
];
