import { execFileSync } from 'node:child_process';

function descendantsOf(root) {
  const rows = execFileSync('ps', ['-axo', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  const pairs = rows.map((row) => row.trim().split(/\s+/).map(Number));
  const family = new Set([root]);
  for (const member of family) for (const [pid, parent] of pairs) if (parent === member) family.add(pid);
  return [...family].slice(1);
}

function send(signal, pid) {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Ends a process and all that it started, the watchdog too, as when a container is stopped. None gets to clean up. */
export function killTree(root) {
  if (root !== process.pid) send('SIGSTOP', root);
  const stopped = new Set();
  for (let grew = true; grew; ) {
    const fresh = descendantsOf(root).filter((pid) => !stopped.has(pid) && send('SIGSTOP', pid));
    for (const pid of fresh) stopped.add(pid);
    grew = fresh.length > 0;
  }
  for (const pid of [...stopped, root]) send('SIGKILL', pid);
}
