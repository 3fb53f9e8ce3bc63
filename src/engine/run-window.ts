import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { RoundfixError } from '../system/errors.ts';
import { readIfExists, writeAtomic } from '../system/files.ts';
import { formatLocalTime } from '../system/time.ts';
import { createStateDir } from './project.ts';

const SCHEMA = 'roundfix/run-window/v1';

const windowFile = (stateDir: string): string => join(stateDir, 'window.json');

/** The moment after which no Spec Run may start in this repository, if one is set. */
export function readCutoff(stateDir: string): Date | undefined {
  const file = windowFile(stateDir);
  const text = readIfExists(file);
  if (text === undefined) return undefined;
  const cutoff = parseCutoff(text);
  if (cutoff) return cutoff;
  throw new RoundfixError('preflight', `not a Run Window in the format ${SCHEMA}`, {
    file,
    hint: 'Run `roundfix window clear`, or set a new one with `roundfix window set <HH:MM> --force`.',
  });
}

function parseCutoff(text: string): Date | undefined {
  try {
    const { schema, cutoff } = JSON.parse(text.trim());
    return schema === SCHEMA && !Number.isNaN(Date.parse(cutoff)) ? new Date(cutoff) : undefined;
  } catch {
    return undefined;
  }
}

export function hasWindow(stateDir: string): boolean {
  return readIfExists(windowFile(stateDir)) !== undefined;
}

export function writeCutoff(stateDir: string, cutoff: Date): void {
  createStateDir(stateDir);
  writeAtomic(windowFile(stateDir), `${JSON.stringify({ schema: SCHEMA, cutoff })}\n`);
}

export function removeWindow(stateDir: string): void {
  rmSync(windowFile(stateDir), { force: true });
}

/** The window limits when a Run may start. One that has started runs on. */
export function assertWindowOpen(stateDir: string): void {
  const cutoff = readCutoff(stateDir);
  if (cutoff === undefined || Date.now() < cutoff.getTime()) return;
  throw new RoundfixError('preflight', `the Run Window closed at ${formatLocalTime(cutoff)}`, {
    hint: 'Move it with `roundfix window set <HH:MM> --force`, or remove it with `roundfix window clear`.',
  });
}
