import { createHash } from 'node:crypto';
import type { Change } from './trees.ts';

const HEADER_LENGTH = 12;
/** An entry begins with ten numbers of four bytes: stat data, and among them its mode. */
const STAT = { length: 40, mode: 24 };
const FLAGS = { extended: 0x4000, nameLength: 0xfff };

/**
 * A merged index with `changes` made, as `git update-index --index-info` would make them: the other entries keep their
 * stat data. The paths are raw and in order. Undefined for version 4, whose entries cannot be moved about.
 */
export function editIndex(index: Buffer, changes: readonly Change[], algorithm: string): Buffer | undefined {
  if (index.readUInt32BE(4) > 3) return undefined;
  const flagsAt = STAT.length + createHash(algorithm).digest().length;
  const header = Buffer.from(index.subarray(0, HEADER_LENGTH));
  const pieces: Buffer[] = [header];
  let count = header.readUInt32BE(8);
  let [at, keptFrom, next] = [HEADER_LENGTH, HEADER_LENGTH, 0];

  /** Makes the changes up to `path`, or all that are left. Returns whether one was of that path. */
  function changeUpTo(path?: string): boolean {
    const first = next;
    for (let change = changes[next]; change && (path === undefined || change.path <= path); change = changes[++next]) {
      pieces.push(index.subarray(keptFrom, at), entryFor(change, flagsAt));
      keptFrom = at;
      if (change.after) count++;
    }
    return next > first && changes[next - 1]?.path === path;
  }

  for (let left = count; left > 0; left--) {
    const name = at + flagsAt + (index.readUInt16BE(at + flagsAt) & FLAGS.extended ? 4 : 2);
    const end = index.indexOf(0, name);
    const isReplaced = next < changes.length && changeUpTo(index.toString('latin1', name, end));
    at += padded(end - at);
    if (!isReplaced) continue;
    keptFrom = at;
    count--;
  }
  changeUpTo();
  header.writeUInt32BE(count, 8);
  // The extensions that follow are caches, which would be out of date.
  const body = Buffer.concat([...pieces, index.subarray(keptFrom, at)]);
  return Buffer.concat([body, createHash(algorithm).update(body).digest()]);
}

function entryFor({ path, after }: Change, flagsAt: number): Buffer {
  if (!after) return Buffer.of();
  const entry = Buffer.alloc(padded(flagsAt + 2 + path.length));
  entry.writeUInt32BE(modeInIndex(Number.parseInt(after.mode, 8)), STAT.mode);
  entry.write(after.id, STAT.length, 'hex');
  entry.writeUInt16BE(Math.min(path.length, FLAGS.nameLength), flagsAt);
  entry.write(path, flagsAt + 2, 'latin1');
  return entry;
}

/** Trees from git's first years hold modes such as 100664. */
const modeInIndex = (mode: number): number => (mode >> 12 !== 0o10 ? mode : mode & 0o100 ? 0o100755 : 0o100644);

/** One to eight NULs end an entry. */
const padded = (length: number): number => (length + 8) & ~7;
