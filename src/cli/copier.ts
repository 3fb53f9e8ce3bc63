// The threads of `workspace/copiers.ts` run this.
import { parentPort } from 'node:worker_threads';
import { type CopyOrder, copyAndStamp } from '../workspace/copiers.ts';

parentPort?.on('message', (order: CopyOrder) => parentPort?.postMessage(copyAndStamp(order)));
