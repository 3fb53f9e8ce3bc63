import { closeSync, openSync, readSync } from 'node:fs';
import { ifExists } from '../system/files.ts';
import type { JournalRecord } from './events.ts';
import { decodeLine } from './line.ts';

interface Line {
  text: string;
  /** The byte offset just past its line end, from which a follower reads on. */
  end: number;
}

const CHUNK_BYTES = 64 * 1024;

/** A file's complete lines from a byte offset, in flat memory. A last line without its end is torn, and left out. */
export function* readLines(path: string, from = 0): Generator<Line> {
  const file = ifExists(() => openSync(path, 'r'));
  if (file === undefined) return;
  try {
    let unfinished: Buffer[] = [];
    for (let position = from; ; ) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, CHUNK_BYTES, position));
      if (chunk.length === 0) return;
      let start = 0;
      for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a, start)) {
        const bytes = chunk.subarray(start, end);
        const text = (unfinished.length > 0 ? Buffer.concat([...unfinished, bytes]) : bytes).toString();
        unfinished = [];
        start = end + 1;
        yield { text, end: position + start };
      }
      unfinished.push(chunk.subarray(start));
      position += chunk.length;
    }
  } finally {
    closeSync(file);
  }
}

/** A journal's records. Lines that are no record are passed over; `storage verify` names them. */
export function* readJournal(path: string): Generator<JournalRecord> {
  for (const { text } of readLines(path)) {
    const record = decodeLine(text, path);
    if (record) yield record;
  }
}
