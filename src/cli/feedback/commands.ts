import type { Commands } from '../command.ts';
import { AddressCommand } from './address.ts';
import { FetchCommand } from './fetch.ts';
import { ResolveCommand } from './resolve.ts';
import { WatchCommand } from './watch.ts';

export const feedbackCommands: Commands = [FetchCommand, ResolveCommand, WatchCommand, AddressCommand];
