// One rival in a race for a lock. It keeps what it wins, so a second winner could only be a fault.
import { claimLock } from '../../src/system/lock.ts';

process.on('message', ({ path, at }) => {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, at - Date.now());
  process.send(claimLock(path, 'race').kind);
});
process.send('ready');
