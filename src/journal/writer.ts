import { closeSync, fdatasyncSync, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import type { JournalEvent, JournalRecord } from './events.ts';
import { decodeLine, encodeLine, hashOf } from './line.ts';
import { readLines } from './reader.ts';

/** Appends to a journal. Only the holder of the Run's lock may make one. */
export class JournalWriter {
  private readonly file: number;
  private size = 0;
  private seq = 0;
  private hash = '';

  /** An existing journal is continued from its last whole line. */
  constructor(path: string) {
    for (const { text, end } of readLines(path)) {
      decodeLine(text, path);
      this.size = end;
      this.seq++;
      this.hash = hashOf(text);
    }
    this.file = openSync(path, 'a');
    ftruncateSync(this.file, this.size);
  }

  append(event: JournalEvent): JournalRecord {
    const record = { seq: this.seq + 1, time: new Date().toISOString(), ...event };
    const line = encodeLine(record, this.hash);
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
    fdatasyncSync(this.file);
  }

  close(): void {
    closeSync(this.file);
  }
}
