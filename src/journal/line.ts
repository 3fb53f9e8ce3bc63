import { sha256 } from '../system/digest.ts';
import { RoundfixError } from '../system/errors.ts';
import type { JournalRecord } from './events.ts';
import { withResolvedLogs } from './log-paths.ts';
import { isJournalRecord } from './shapes.ts';

export const JOURNAL_VERSION = 1;

const SEAL_LENGTH = ',"hash":""}'.length + 64;

/**
 * A journal line is the record as JSON, with `v` first and `hash` last. The hash is the SHA-256 of the previous
 * line's hash (nothing, for the first) followed by this line's text up to `,"hash"`.
 */
export function encodeLine(record: JournalRecord, previousHash: string): string {
  return seal(JSON.stringify({ v: JOURNAL_VERSION, ...record }).slice(0, -1), previousHash);
}

export function hashOf(line: string): string {
  return line.slice(-66, -2);
}

/** Whether `line` is, byte for byte, one that was written after `previousHash`. */
export function followsFrom(line: string, previousHash: string): boolean {
  return seal(line.slice(0, -SEAL_LENGTH), previousHash) === line;
}

/** Undefined for a line that is no record. One in a later format is refused, never guessed at. */
export function decodeLine(line: string, file: string): JournalRecord | undefined {
  let parsed: { v?: unknown; type?: unknown } | null;
  try {
    parsed = JSON.parse(line);
  } catch {
    return undefined;
  }
  if (typeof parsed?.v === 'number' && parsed.v > JOURNAL_VERSION) {
    const message = `this journal has format version ${parsed.v}, which is newer than the ${JOURNAL_VERSION} that this Roundfix reads`;
    throw new RoundfixError('preflight', message, { file, hint: 'Run `roundfix upgrade`.' });
  }
  return parsed?.v === JOURNAL_VERSION && isJournalRecord(parsed) ? withResolvedLogs(parsed, file) : undefined;
}

function seal(open: string, previousHash: string): string {
  return `${open},"hash":"${sha256(previousHash + open)}"}`;
}
