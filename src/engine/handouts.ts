import { copyFileSync, lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifExists } from '../system/files.ts';
import { HANDOUT_FOLDER, type Workspace } from '../workspace/workspace.ts';

type Handouts = Readonly<Record<string, string>>;

const LARGEST_HANDOUT = 4 * 2 ** 20;

export function writeHandouts(workspace: Workspace, handouts: Handouts = {}): void {
  for (const [name, content] of Object.entries(handouts)) writeFileSync(place(workspace, name), content);
}

/** Those that the agent changed. One that it removed, or replaced with a link or something huge, reads as unchanged. */
export function changedHandouts(workspace: Workspace, handouts: Handouts = {}): Record<string, string> | undefined {
  const changed = Object.entries(handouts).flatMap(([name, given]) => {
    const path = join(workspace.cwd, HANDOUT_FOLDER, name);
    const stats = ifExists(() => lstatSync(path));
    const content = stats?.isFile() && stats.size <= LARGEST_HANDOUT ? readFileSync(path, 'utf8') : given;
    return content === given ? [] : [[name, content] as const];
  });
  return changed.length > 0 ? Object.fromEntries(changed) : undefined;
}

/** Copies a log to where a sandboxed agent can read it. Undefined if `gc` has taken it. */
export function handOutLog(
  workspace: Workspace,
  log: string,
  name: string,
): { path: string; size: number } | undefined {
  const size = ifExists(() => statSync(log).size);
  if (size === undefined) return undefined;
  copyFileSync(log, place(workspace, name));
  return { path: `${HANDOUT_FOLDER}/${name}`, size };
}

function place(workspace: Workspace, name: string): string {
  const path = join(workspace.cwd, HANDOUT_FOLDER, name);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}
