import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { Socket } from 'node:net';
import { outOfHandles } from './errors.ts';
import { packagePath } from './package-files.ts';

/** Names this process in the locks that it owns and in the tags of its children. */
export const ownToken = randomBytes(12).toString('hex');

// The pipe closes however we die, `kill -9` included. A shell waits on it, because it starts in a millisecond;
// the reaper is only started when we died with children alive.
const SCRIPT = `
trap '' INT HUP TERM
groups=' '
while read -r verb group; do
  case $verb in
    add) groups="$groups$group " ;;
    drop) groups="\${groups%% $group *} \${groups#* $group }" ;;
    done) exit ;;
  esac
done
exec "$0" "$@" $groups`;

let pipe: NodeJS.WritableStream | undefined;
/** How many reasons there are to watch each group, and how many of all those are a child at work. */
const reasons = new Map<number, number>();
let working = 0;

/** From now on, whatever this process has started is ended when it dies. */
export function startWatchdog(): void {
  if (pipe) return;
  const shell = spawn('/bin/sh', ['-c', SCRIPT, process.execPath, packagePath('dist', 'reaper.js'), ownToken], {
    cwd: '/',
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => {}).unref();
  if (!(shell.stdin instanceof Socket)) throw outOfHandles();
  shell.stdin.unref();
  pipe = shell.stdin.on('error', () => {});
  process.on('exit', () => working === 0 && pipe?.write('done\n'));
}

/**
 * Puts a process group under the watchdog until the returned function is called. An `idle` one ends by itself when we
 * do, and is only listed so that the watchdog need not be told of each child in it.
 */
export function watchGroup(group: number, state: 'working' | 'idle'): () => void {
  function count(step: number): void {
    const before = reasons.get(group) ?? 0;
    if (state === 'working') working += step;
    if (before === 0) pipe?.write(`add ${group}\n`);
    reasons.set(group, before + step);
    if (before + step === 0 && reasons.delete(group)) pipe?.write(`drop ${group}\n`);
  }
  count(1);
  return () => count(-1);
}
