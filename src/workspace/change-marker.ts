import { lstatSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../system/digest.ts';
import { ifExists, readIfExists } from '../system/files.ts';
import { runProcess } from '../system/process.ts';
import { stampOf } from './untracked-files.ts';

/** Below this many files, comparing them all is quicker than starting a process. */
export const WORTH_MARKING = 2000;

/** Longer than a tick of the clock that stamps files. */
const TICK_MS = 20;
const TIMEOUT_MS = 60_000;
const MOST_SEARCHES = 4;
const MOST_ARGUMENTS = 3000;

/** The same in every process, until the clock is set or the machine restarts. */
const clockOffset = (): number => Date.now() - Number(process.hrtime.bigint() / 1_000_000n);

export interface MarkedPaths {
  paths: readonly string[];
  /** Stands for what they were made to hold. */
  label: string;
}

/**
 * A quick proof that nothing under some paths has changed. Every change sets a ctime, and `find` looks for newer ones
 * in a third of the time that we take to compare each file, without holding up our other work.
 */
export class ChangeMarker {
  private readonly proofFile: string;
  /** Read once, so that nothing which runs in the workspace afterwards can replace it. */
  private proof: string;

  constructor(private readonly file: string) {
    this.proofFile = `${file}-proof`;
    this.proof = readIfExists(this.proofFile) ?? '';
  }

  /** Marks what we have just written. */
  async set(marked: MarkedPaths): Promise<void> {
    this.proof = '';
    await sleep(TICK_MS);
    // Just before now, so that a change within this same tick is newer.
    this.mark(marked, (now) => now - 1);
  }

  /** Marks the paths as they were at `time`, when we began to read them. */
  setAt(marked: MarkedPaths, time: number): void {
    // A search leaves out the folders themselves.
    const hasChanged = marked.paths.some((path) => lstatSync(path).ctimeMs >= time - TICK_MS);
    if (!hasChanged) this.mark(marked, (now) => Math.min(now, time) - TICK_MS);
  }

  /** Does nothing on a file system that keeps only whole seconds. */
  private mark(marked: MarkedPaths, timeOf: (now: number) => number): void {
    writeFileSync(this.file, '\n');
    const { mtimeMs } = statSync(this.file);
    if (mtimeMs % 1000 === 0) return;
    utimesSync(this.file, timeOf(mtimeMs) / 1000, timeOf(mtimeMs) / 1000);
    this.proof = `${this.identity(marked)} ${clockOffset()}`;
    writeFileSync(this.proofFile, this.proof);
  }

  /**
   * False on any doubt, such as a clock that was set back or a `find` that failed.
   * `meanwhile` is work around the paths, which may remove one of them whole.
   */
  async holds(marked: MarkedPaths, meanwhile?: Promise<unknown>): Promise<boolean> {
    if (!this.fits(marked)) return false;
    const searches = Promise.all(shareOut(marked.paths).map((share) => this.findsNothingNewer(share)));
    const [clean] = await Promise.all([searches, meanwhile]);
    return clean.every(Boolean) && this.fits(marked);
  }

  private findsNothingNewer(paths: readonly string[]): Promise<boolean> {
    const args = [...paths, '-cnewer', this.file, '-print', '-quit'];
    const search = { program: 'find', args, cwd: '/', env: {}, timeoutMs: TIMEOUT_MS };
    return runProcess({ ...search, supervision: 'plumbing' }).then(
      ({ code, stdout }) => code === 0 && stdout.length === 0,
      () => false,
    );
  }

  private fits(marked: MarkedPaths): boolean {
    const [identity, offset] = this.proof.split(' ');
    return Math.abs(clockOffset() - Number(offset)) <= TICK_MS && identity === this.identity(marked);
  }

  /** A folder that was swapped for another keeps its old ctimes, and the marker itself might be touched. */
  private identity({ paths, label }: MarkedPaths): string {
    const stats = [this.file, ...paths].map((path) => ifExists(() => lstatSync(path)));
    return sha256([label, ...stats.map((one) => one && stampOf(one))].join());
  }
}

/** Deals the entries of the folders out to one search for each core. The folders themselves are in the identity. */
function shareOut(paths: readonly string[]): string[][] {
  const places = paths.flatMap((path) => {
    const names = ifExists(() => (lstatSync(path).isDirectory() ? readdirSync(path) : undefined));
    return names && names.length <= MOST_ARGUMENTS ? names.map((name) => `${path}/${name}`) : path;
  });
  const length = Math.min(availableParallelism(), MOST_SEARCHES, places.length);
  return Array.from({ length }, (_, share) => places.filter((_, at) => at % length === share));
}
