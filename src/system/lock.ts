import { linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { errorCode } from './errors.ts';
import { readIfExists } from './files.ts';
import { processStart } from './process-table.ts';
import { ownToken } from './watchdog.ts';

/** Who holds a lock. Time plays no part, so a suspended owner keeps it and a dead one loses it at once. */
export interface Owner {
  pid: number;
  start: string;
  host: string;
  token: string;
  /** What the lock is held for, such as a Run id. */
  purpose: string;
}

export type Claim =
  | { kind: 'owned'; release(): void /** The dead owner that it was taken from. */; previous?: Owner }
  | { kind: 'busy'; owner: Owner };

let ownStart: string | undefined;

export function ownRecord(purpose: string): Owner {
  ownStart ??= processStart(process.pid) ?? '';
  return { pid: process.pid, start: ownStart, host: hostname(), token: ownToken, purpose };
}

/** An owner on another host cannot be proven dead, so it counts as alive. */
export function isAlive(owner: Owner): boolean {
  return owner.host !== hostname() || processStart(owner.pid) === owner.start;
}

export function readOwner(path: string): Owner | undefined {
  const text = readIfExists(path);
  if (text === undefined) return undefined;
  // A record is complete before it gets its name, so only a power cut leaves a torn one, and its owner is dead.
  const torn: Owner = { pid: 0, start: '', host: hostname(), token: 'torn', purpose: '' };
  try {
    return { ...torn, ...JSON.parse(text) };
  } catch {
    return torn;
  }
}

export function liveOwnerOf(path: string): Owner | undefined {
  const owner = readOwner(path);
  return owner && isAlive(owner) ? owner : undefined;
}

/** Takes the lock at `path` if it is free or its owner is dead. Of any number of rivals, exactly one gets it. */
export function claimLock(path: string, purpose: string): Claim {
  const draft = `${path}.${ownToken}.tmp`;
  const owned = { kind: 'owned', release: () => releaseLock(path) } as const;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(draft, `${JSON.stringify(ownRecord(purpose))}\n`);
    for (;;) {
      if (linkExclusively(draft, path)) return owned;
      const owner = readOwner(path);
      if (!owner) continue;
      if (isAlive(owner)) return { kind: 'busy', owner };

      // The right to replace this dead owner is a lock too, so a rival that dies here is recovered from as well.
      const takeover = claimLock(`${path}.after-${owner.token.slice(0, 8)}`, purpose);
      if (takeover.kind === 'busy') return takeover;
      try {
        if (readOwner(path)?.token !== owner.token) continue;
        renameSync(draft, path);
        return { ...owned, previous: owner };
      } finally {
        takeover.release();
      }
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

export function releaseLock(path: string): void {
  if (readOwner(path)?.token === ownToken) rmSync(path, { force: true });
}

/** False if something has that name already. */
export function linkExclusively(from: string, to: string): boolean {
  try {
    linkSync(from, to);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}
