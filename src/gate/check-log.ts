import { closeSync, existsSync, mkdirSync, openSync, readSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const MIB = 2 ** 20;
const NOTICE_ROOM = 128;

/** A command's output on disk. Past its limit it keeps the head and the tail, and says how much is missing. */
export class CheckLog {
  path: string;
  private readonly file: number;
  private headRoom: number;
  private readonly tailSize: number;
  /** A ring that holds the last bytes past the head. */
  private tail: Buffer | undefined;
  private pastHead = 0;

  /** `stem` is a path without its extension. A name that is taken gets a number, so no evidence is overwritten. */
  constructor(stem: string, limit = 256 * MIB) {
    mkdirSync(dirname(stem), { recursive: true });
    this.path = freeName(stem);
    this.file = openSync(this.path, 'wx');
    this.tailSize = Math.floor(limit / 32);
    this.headRoom = limit - this.tailSize - NOTICE_ROOM;
  }

  write(chunk: Buffer): void {
    const head = chunk.subarray(0, this.headRoom);
    if (head.length > 0) writeFileSync(this.file, head);
    this.headRoom -= head.length;
    for (let at = head.length; at < chunk.length; ) {
      this.tail ??= Buffer.alloc(this.tailSize);
      const copied = chunk.copy(this.tail, this.pastHead % this.tailSize, at);
      this.pastHead += copied;
      at += copied;
    }
  }

  close(): void {
    try {
      if (!this.tail) return;
      const [end, dropped] = [this.pastHead % this.tailSize, this.pastHead - this.tailSize];
      if (dropped > 0) writeFileSync(this.file, `\n[roundfix: ${dropped} bytes of output are left out here]\n`);
      if (dropped >= 0) writeFileSync(this.file, this.tail.subarray(end));
      writeFileSync(this.file, this.tail.subarray(0, end));
    } finally {
      closeSync(this.file);
    }
  }

  rename(stem: string): void {
    const path = freeName(stem);
    renameSync(this.path, path);
    this.path = path;
  }
}

function freeName(stem: string): string {
  let path = `${stem}.log`;
  for (let number = 2; existsSync(path); number++) path = `${stem}-${number}.log`;
  return path;
}

/** A log as text. One that is longer than `limit` bytes is `cut`: only its end is read. */
export function readLog(path: string, limit: number): { text: string; cut: boolean } {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  if (size === 0) return { text: '', cut: false };
  const bytes = Buffer.alloc(Math.min(size, limit));
  const file = openSync(path, 'r');
  try {
    readSync(file, bytes, 0, bytes.length, size - bytes.length);
  } finally {
    closeSync(file);
  }
  return { text: bytes.toString(), cut: size > limit };
}
