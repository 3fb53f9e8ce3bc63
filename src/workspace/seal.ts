import { lstatSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifExists } from '../system/files.ts';
import { runProcess } from '../system/process.ts';
import { stampOf } from './stock.ts';

/** Longer than a tick of the clock that stamps files. */
const TICK_MS = 20;
const TIMEOUT_MS = 60_000;

const clockOffset = (): number => Date.now() - performance.now();

/**
 * A quick proof that nothing under some paths has changed. Every change sets a ctime, and `find` looks for newer ones
 * in a third of the time that we take to compare each file, without holding up our other work.
 */
export class Seal {
  private readonly offset = clockOffset();
  private readonly sealed: string;

  private constructor(
    private readonly file: string,
    private readonly paths: readonly string[],
  ) {
    this.sealed = this.identity();
  }

  /** There is none on a file system that keeps only whole seconds. */
  static async set(file: string, paths: readonly string[]): Promise<Seal | undefined> {
    await sleep(TICK_MS);
    writeFileSync(file, '\n');
    const { mtimeMs } = statSync(file);
    // Just before now, so that a change within this same tick is newer.
    utimesSync(file, (mtimeMs - 1) / 1000, (mtimeMs - 1) / 1000);
    return mtimeMs % 1000 === 0 ? undefined : new Seal(file, paths);
  }

  /** False on any doubt, such as a clock that was set back or a `find` that failed. */
  async isUnbroken(): Promise<boolean> {
    if (Math.abs(clockOffset() - this.offset) > TICK_MS || this.identity() !== this.sealed) return false;
    const args = [...this.paths, '-cnewer', this.file, '-print', '-quit'];
    return runProcess({
      program: 'find',
      args,
      cwd: '/',
      env: {},
      timeoutMs: TIMEOUT_MS,
      supervision: 'plumbing',
    }).then(
      ({ code, stdout }) => code === 0 && stdout.length === 0,
      () => false,
    );
  }

  /** A folder that was swapped for another keeps its old ctimes, and the seal itself might be touched. */
  private identity(): string {
    const stats = [this.file, ...this.paths].map((path) => ifExists(() => lstatSync(path)));
    return stats.map((one) => one && stampOf(one)).join();
  }
}
