import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { homeFolder } from '../../../config/load.ts';
import { openProject } from '../../../engine/project.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import type { Environment } from '../../../system/process.ts';

export interface PlaceRequest {
  target?: string;
  dir?: string;
}

/** Records what was installed in a skills folder, which tells an old copy from one that the user has edited. */
export const RECEIPT = '.roundfix-skills.json';

const PROJECT_FOLDER = '.agents/skills';

/** The skills folders that a command line names. */
export async function namedFolders(
  invocation: Invocation,
  { target = 'project', dir }: PlaceRequest,
): Promise<string[]> {
  const personal = personalFolders(invocation.env);
  const folder = personal.get(target);
  if (!folder && target !== 'project' && target !== 'all') {
    const hint = `Pass --target project, ${[...personal.keys()].join(', ')} or all.`;
    throw new RoundfixError('usage', `unknown target "${target}"`, { hint });
  }
  if (dir !== undefined) return [resolve(invocation.cwd, dir)];
  if (target === 'all') return [...personal.values()];
  return [folder ?? join((await openProject(invocation)).repository.root, PROJECT_FOLDER)];
}

/** The usual folders into which our skills have been installed. */
export function foldersInUse(root: string | undefined, env: Environment): string[] {
  const project = root === undefined ? [] : [join(root, PROJECT_FOLDER), join(root, '.claude/skills')];
  return [...new Set([...project, ...personalFolders(env).values()])].filter((path) => existsSync(join(path, RECEIPT)));
}

function personalFolders(env: Environment): Map<string, string> {
  const home = homeFolder(env);
  return new Map([
    ['codex', join(env.CODEX_HOME || join(home, '.codex'), 'skills')],
    ['claude', join(env.CLAUDE_CONFIG_DIR || join(home, '.claude'), 'skills')],
    ['opencode', join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode', 'skills')],
  ]);
}
