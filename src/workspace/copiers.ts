// Making a file is mostly the kernel's work, which several cores can share. Node's own threads take one call at a time,
// and handing that over costs half as much again, so these take many files at once.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { Semaphore } from 'async-mutex';
import { packagePath } from '../system/package-files.ts';
import { copyFile, type FileCopy } from './copy-file.ts';
import { stampAt } from './untracked-files.ts';

export interface CopyOrder {
  files: readonly FileCopy[];
  root: string;
}

type Stamps = (string | undefined)[];

const MOST_THREADS = 4;

const capacity = new Semaphore(Math.min(availableParallelism(), MOST_THREADS));
const idle: Worker[] = [];

/** The stamp of each copy, where one could be made. */
export function copyAndStamp({ files, root }: CopyOrder): Stamps {
  return files.map((file) => {
    copyFile(file, root);
    return stampAt(`${root}/${file.path}`);
  });
}

/** The same on another thread, once one is free. */
export function copyAside(order: CopyOrder, signal: AbortSignal): Promise<Stamps> {
  return capacity.runExclusive(async () => {
    signal.throwIfAborted();
    const thread = idle.pop() ?? new Worker(packagePath('dist', 'copier.js'));
    thread.ref();
    thread.postMessage(order);
    // An error ends the thread, and is thrown here.
    const [stamps] = await once(thread, 'message');
    thread.unref();
    idle.push(thread);
    return stamps;
  });
}
