import type { Commands } from '../command.ts';
import { DoctorCommand } from './doctor.ts';
import { HookCommand } from './hook.ts';
import { ProfilesConfigureCommand } from './profiles-configure.ts';
import { ProfilesShowCommand } from './profiles-show.ts';
import { ProfilesValidateCommand } from './profiles-validate.ts';
import { SetupCommand } from './setup.ts';

export const agentsCommands: Commands = [
  DoctorCommand,
  SetupCommand,
  ProfilesShowCommand,
  ProfilesConfigureCommand,
  ProfilesValidateCommand,
  HookCommand,
];
