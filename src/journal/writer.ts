import { closeSync, fdatasyncSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { JournalEvent, JournalRecord } from './events.ts';
import { decodeLine, encodeLine, hashOf } from './line.ts';
import { withStoredLogs } from './log-paths.ts';
import { readLines } from './reader.ts';

/** Appends to a journal. Only the holder of the journal's lock may make one. */
export class JournalWriter {
  private file: number | undefined;
  private size = 0;
  private seq = 0;
  private hash = '';

  /** An existing journal is continued from its last whole line. One of a later format is refused. */
  constructor(private readonly path: string) {
    for (const { text, end } of readLines(path)) {
      decodeLine(text, path);
      this.size = end;
      this.seq++;
      this.hash = hashOf(text);
    }
  }

  append(event: JournalEvent): JournalRecord {
    const record = { seq: this.seq + 1, time: new Date().toISOString(), ...event };
    const line = encodeLine(withStoredLogs(record, this.path), this.hash);
    this.file ??= this.open();
    try {
      writeFileSync(this.file, `${line}\n`);
    } catch (error) {
      // A full disk takes part of a line, and the next would be joined to it.
      ftruncateSync(this.file, this.size);
      throw error;
    }
    this.size += Buffer.byteLength(line) + 1;
    this.seq++;
    this.hash = hashOf(line);
    return record;
  }

  /** Makes what was appended survive a power cut too. */
  flush(): void {
    if (this.file !== undefined) fdatasyncSync(this.file);
  }

  /** Lets go of the file until the next `append`. */
  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }

  private open(): number {
    mkdirSync(dirname(this.path), { recursive: true });
    const file = openSync(this.path, 'a');
    ftruncateSync(file, this.size);
    return file;
  }
}
