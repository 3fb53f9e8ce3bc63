// Preloaded into Roundfix, this counts its writes to the checkout and to its `.git`, and notes each in `$SCRATCH/writes`.
// DIE_AT_WRITE is `<number>:kill`, which kills the whole process tree before that write, or `<number>:full`, which
// makes that write fail as a full disk would.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { killTree } from './kill-tree.mjs';

const [due, how] = process.env.DIE_AT_WRITE.split(':');
delete process.env.NODE_OPTIONS;

const checkout = `${process.cwd()}/`;
// Journals have a crash test of their own, and objects are written where nothing yet refers to them.
const ELSEWHERE = /^\.roundfix(?!\/patches)|^\.git\/objects|^\.git\/roundfix-updates|\/owner/;
const TARGET_ARGUMENT = { renameSync: 1, linkSync: 1, symlinkSync: 1, writeFileSync: 0, rmSync: 0, rmdirSync: 0 };

const log = fs.openSync(`${process.env.SCRATCH}/writes`, 'w');
let writes = 0;
for (const [name, position] of Object.entries(TARGET_ARGUMENT)) {
  const write = fs[name];
  fs[name] = (...args) => {
    const path = String(args[position]);
    if (!path.startsWith(checkout) || ELSEWHERE.test(path.slice(checkout.length))) return write(...args);
    fs.writeSync(log, `${name} ${path.slice(checkout.length)}\n`);
    if (++writes !== Number(due)) return write(...args);
    if (how === 'kill') killTree(process.pid);
    throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  };
}
syncBuiltinESMExports();
