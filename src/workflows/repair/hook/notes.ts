// What the hook leaves for `roundfix repair`: the check last seen red, and the repair that it asked about.
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseFields, textAt } from '../../../agents/fields.ts';
import { isInside, readIfExists, writeAtomic } from '../../../system/files.ts';
import { shellQuote } from '../../../system/text.ts';
import type { SeenCheck } from './commands.ts';
import { findHookPlace, type HookPlace, realFolder } from './place.ts';

/** After this, the check says more about yesterday's work than about the tree. */
const RED_FOR_MS = 12 * 3600_000;

const redFile = (place: HookPlace): string => join(place.folder, 'last-red.json');
const requestFile = (place: HookPlace): string => join(place.folder, 'request.json');

/** The check that an agent last saw fail in or under `dir`, as typed in `dir`. */
export function lastRedCheck(dir: string): string | undefined {
  const check = readRedCheck(findHookPlace(dir));
  return check && isInside(realFolder(dir), check.cwd) ? typedIn(dir, check) : undefined;
}

/** The repair that waits for approval, with its check as typed in `dir` if it names one. It stays until it is dropped. */
export function readRepairRequest(dir: string): { command?: string } | undefined {
  const note = parseFields(readIfExists(requestFile(findHookPlace(dir))) ?? '');
  const check = notedCheck(note);
  return note && { command: check && typedIn(dir, check) };
}

export function dropRepairRequest(dir: string): void {
  rmSync(requestFile(findHookPlace(dir)), { force: true });
}

export function writeRepairRequest(place: HookPlace, error: string, check: SeenCheck | undefined): void {
  writeNote(requestFile(place), { schema: 'roundfix/repair-request/v1', error, ...check });
}

export function readRedCheck(place: HookPlace): SeenCheck | undefined {
  const note = parseFields(readIfExists(redFile(place)) ?? '');
  return Date.now() - Date.parse(textAt(note, 'at') ?? '') < RED_FOR_MS ? notedCheck(note) : undefined;
}

/** A check that has since passed is no longer the last one seen red. */
export function noteCheck(place: HookPlace, check: SeenCheck, isRed: boolean): void {
  const red = isRed ? undefined : readRedCheck(place);
  if (isRed) writeNote(redFile(place), { schema: 'roundfix/last-red/v1', ...check });
  else if (red?.command === check.command && red.cwd === check.cwd) rmSync(redFile(place), { force: true });
}

function writeNote(path: string, note: object): void {
  writeAtomic(path, `${JSON.stringify({ ...note, at: new Date().toISOString() })}\n`);
}

function notedCheck(note: unknown): SeenCheck | undefined {
  const [command, cwd] = [textAt(note, 'command'), textAt(note, 'cwd')];
  return command && cwd ? { command, cwd } : undefined;
}

function typedIn(dir: string, { command, cwd }: SeenCheck): string {
  const way = relative(realFolder(dir), cwd);
  return way === '' ? command : `cd ${shellQuote(way)} && ${command}`;
}
