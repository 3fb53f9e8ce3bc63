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
const groups = new Set<number>();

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
  process.on('exit', () => groups.size === 0 && pipe?.write('done\n'));
}

/** Puts a process group under the watchdog until the returned function is called. */
export function watchGroup(group: number): () => void {
  groups.add(group);
  pipe?.write(`add ${group}\n`);
  return () => {
    groups.delete(group);
    pipe?.write(`drop ${group}\n`);
  };
}
