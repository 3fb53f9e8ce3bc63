// What the hook leaves for `roundfix repair`: the check last seen red, and the repair that it asked about.
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseFields, textAt } from '../../../agents/fields.ts';
import { isInside, readIfExists, writeAtomic } from '../../../system/files.ts';
import { shellQuote } from '../../../system/text.ts';
import type { SeenCheck } from './commands.ts';
import { type ArmPlace, findArmPlace, realFolder } from './place.ts';

export interface RepairRequest {
  /** The error that the agent was stuck on. */
  error: string;
  /** The check that was asked about, as typed in the caller's folder. Without one, the usual order applies. */
  command?: string;
}

/** After this, the check says more about yesterday's work than about the tree. */
const RED_FOR_MS = 12 * 3600_000;

const redFile = (place: ArmPlace): string => join(place.folder, 'last-red.json');
const requestFile = (place: ArmPlace): string => join(place.folder, 'request.json');

/** The check that an agent last saw fail in or under `dir`, as typed in `dir`. */
export function lastRedCheck(dir: string): string | undefined {
  const check = readRedCheck(findArmPlace(dir));
  return check && isInside(realFolder(dir), check.cwd) ? typedIn(dir, check) : undefined;
}

/** The repair that waits for approval, if one does. It stays until `dropRepairRequest`. */
export function readRepairRequest(dir: string): RepairRequest | undefined {
  const note = parseFields(readIfExists(requestFile(findArmPlace(dir))) ?? '');
  const check = checkIn(note);
  return note && { error: textAt(note, 'error') ?? '', command: check && typedIn(dir, check) };
}

export function dropRepairRequest(dir: string): void {
  rmSync(requestFile(findArmPlace(dir)), { force: true });
}

export function writeRepairRequest(place: ArmPlace, error: string, check: SeenCheck | undefined): void {
  writeNote(requestFile(place), { schema: 'roundfix/repair-request/v1', error, ...check });
}

export function readRedCheck(place: ArmPlace): SeenCheck | undefined {
  const note = parseFields(readIfExists(redFile(place)) ?? '');
  return Date.now() - Date.parse(textAt(note, 'at') ?? '') < RED_FOR_MS ? checkIn(note) : undefined;
}

/** A check that has since passed is no longer the last one seen red. */
export function noteCheck(place: ArmPlace, check: SeenCheck, isRed: boolean): void {
  const red = isRed ? undefined : readRedCheck(place);
  if (isRed) writeNote(redFile(place), { schema: 'roundfix/last-red/v1', ...check });
  else if (red?.command === check.command && red.cwd === check.cwd) rmSync(redFile(place), { force: true });
}

function writeNote(path: string, note: object): void {
  writeAtomic(path, `${JSON.stringify({ ...note, at: new Date().toISOString() })}\n`);
}

function checkIn(note: unknown): SeenCheck | undefined {
  const [command, cwd] = [textAt(note, 'command'), textAt(note, 'cwd')];
  return command && cwd ? { command, cwd } : undefined;
}

function typedIn(dir: string, { command, cwd }: SeenCheck): string {
  const way = relative(realFolder(dir), cwd);
  return way === '' ? command : `cd ${shellQuote(way)} && ${command}`;
}
