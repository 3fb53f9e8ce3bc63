import { Mutex } from 'async-mutex';
import type { Run } from './run.ts';

const locks = new WeakMap<Run, Mutex>();

/** Work that keeps meeting new conflicts may hold all other work back from landing, so that it is sure to get its turn. */
export class RightOfWay {
  private readonly lock: Mutex;
  private release: (() => void) | undefined;

  constructor(run: Run) {
    this.lock = locks.get(run) ?? new Mutex();
    locks.set(run, this.lock);
  }

  async take(): Promise<void> {
    this.release ??= await this.lock.acquire();
  }

  /** Waits while other work has it. */
  async yield(): Promise<void> {
    if (!this.release) await this.lock.waitForUnlock();
  }

  giveUp(): void {
    this.release?.();
    this.release = undefined;
  }
}
