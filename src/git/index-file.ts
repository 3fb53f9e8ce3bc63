import { createHash } from 'node:crypto';
import type { BigIntStats, Stats } from 'node:fs';
import type { Change, TreeEntry } from './trees.ts';

const HEADER_LENGTH = 12;
/** An entry begins with ten numbers of four bytes: stat data, and among them its mode. */
const STAT = { length: 40, ctime: 0, mtime: 8, inode: 20, mode: 24, size: 36 };
const FLAGS = { extended: 0x4000, nameLength: 0xfff };
const NANOSECONDS = 1_000_000_000n;

/** With the `stats` of its new file, git need not read that to know that it is unchanged. */
export interface IndexChange extends Change {
  stats?: BigIntStats;
}

interface IndexedFile extends TreeEntry {
  /** Whether these are the stat data that the file had when it was entered. */
  isAsEntered(stats: Stats): boolean;
}

/** The entries of version 4 cannot be moved about. */
export const isEditable = (index: Buffer): boolean => index.length >= HEADER_LENGTH && index.readUInt32BE(4) <= 3;

/** The entries of a merged index, by raw path. Undefined where it is damaged, not version 2, or has over `most`. */
export function readSmallIndex(index: Buffer, algorithm: string, most: number): Map<string, IndexedFile> | undefined {
  const idLength = idLengthOf(algorithm);
  if (index.length < HEADER_LENGTH || index.readUInt32BE(4) !== 2 || index.readUInt32BE(8) > most) return undefined;
  if (!sealed(index.subarray(0, -idLength), algorithm).equals(index)) return undefined;
  const files = new Map<string, IndexedFile>();
  for (let left = index.readUInt32BE(8), next = HEADER_LENGTH; left > 0; left--) {
    const at = next;
    const name = at + STAT.length + idLength + 2;
    const end = index.indexOf(0, name);
    files.set(index.toString('latin1', name, end), {
      mode: index.readUInt32BE(at + STAT.mode).toString(8),
      id: index.toString('hex', at + STAT.length, at + STAT.length + idLength),
      isAsEntered: (stats) => isSameFile(index.subarray(at), stats),
    });
    next += padded(end - at);
  }
  return files;
}

/**
 * A merged index with `changes` made, as `git update-index --index-info` would make them: the other entries keep their
 * stat data. The paths are raw and in order. Undefined unless it `isEditable`.
 */
export function editIndex(index: Buffer, changes: readonly IndexChange[], algorithm: string): Buffer | undefined {
  if (!isEditable(index)) return undefined;
  const flagsAt = STAT.length + idLengthOf(algorithm);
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
  return sealed(Buffer.concat([...pieces, index.subarray(keptFrom, at)]), algorithm);
}

const idLengthOf = (algorithm: string): number => (algorithm === 'sha1' ? 20 : 32);

function sealed(body: Buffer, algorithm: string): Buffer {
  return Buffer.concat([body, createHash(algorithm).update(body).digest()]);
}

function entryFor({ path, after, stats }: IndexChange, flagsAt: number): Buffer {
  if (!after) return Buffer.of();
  const entry = Buffer.alloc(padded(flagsAt + 2 + path.length));
  const mode = modeInIndex(Number.parseInt(after.mode, 8));
  entry.writeUInt32BE(mode, STAT.mode);
  for (const [field, value] of stats ? statData(stats, mode).entries() : []) entry.writeUInt32BE(value, 4 * field);
  entry.write(after.id, STAT.length, 'hex');
  entry.writeUInt16BE(Math.min(path.length, FLAGS.nameLength), flagsAt);
  entry.write(path, flagsAt + 2, 'latin1');
  return entry;
}

function isSameFile(entry: Buffer, { ctimeMs, mtimeMs, ino, size }: Stats): boolean {
  // The very sum by which Node gets its milliseconds.
  const time = (at: number): number => entry.readUInt32BE(at) * 1e3 + entry.readUInt32BE(at + 4) / 1e6;
  const isSameTime = time(STAT.ctime) === ctimeMs && time(STAT.mtime) === mtimeMs;
  return isSameTime && entry.readUInt32BE(STAT.inode) === ino >>> 0 && entry.readUInt32BE(STAT.size) === size >>> 0;
}

function statData({ ctimeNs, mtimeNs, dev, ino, uid, gid, size }: BigIntStats, mode: number): number[] {
  const times = [ctimeNs / NANOSECONDS, ctimeNs % NANOSECONDS, mtimeNs / NANOSECONDS, mtimeNs % NANOSECONDS];
  return [...times, dev, ino, BigInt(mode), uid, gid, size].map((value) => Number(BigInt.asUintN(32, value)));
}

/** Trees from git's first years hold modes such as 100664. */
const modeInIndex = (mode: number): number => (mode >> 12 !== 0o10 ? mode : mode & 0o100 ? 0o100755 : 0o100644);

/** One to eight NULs end an entry. */
const padded = (length: number): number => (length + 8) & ~7;
