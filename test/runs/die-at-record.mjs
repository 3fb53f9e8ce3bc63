// Preloaded into Roundfix, this kills it as `kill -9` would at one write to a journal. DIE_AT is `<which>:<when>`:
// the write's number or its record's type, and `before`, `during` or `after`. With `full`, the disk fills up instead.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [which, when] = process.env.DIE_AT.split(':');
delete process.env.NODE_OPTIONS;

const write = fs.writeFileSync;
let writes = 0;
let isFull = false;
fs.writeFileSync = (file, data, ...rest) => {
  const isRecord = typeof file === 'number' && String(data).startsWith('{"v":');
  const isDue = isRecord && (++writes === Number(which) || data.includes(`"type":"${which}"`));
  if (!isDue && !isFull) return write(file, data, ...rest);
  if (when !== 'before' && isDue) write(file, when === 'after' ? data : data.slice(0, data.length / 2));
  if (when !== 'full') return process.kill(process.pid, 'SIGKILL');
  isFull = true;
  throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
};
syncBuiltinESMExports();
