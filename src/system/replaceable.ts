import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { RoundfixError } from './errors.ts';
import { ifExists } from './files.ts';

const HEAD_BYTES = 512;

/** An output file may replace an earlier one of its kind, known by `mark` near its start, and nothing else. */
export function requireReplaceable(path: string, mark: string): void {
  const stats = ifExists(() => statSync(path));
  if (!stats || (stats.isFile() && (stats.size === 0 || headOf(path).includes(mark)))) return;
  throw new RoundfixError('preflight', 'this already exists, and Roundfix did not write it', {
    file: path,
    hint: 'Name another file, or remove that one.',
  });
}

function headOf(path: string): Buffer {
  const descriptor = openSync(path, 'r');
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.subarray(0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}
