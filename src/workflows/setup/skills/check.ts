import { join } from 'node:path';
import * as v from 'valibot';
import { findRepository } from '../../../git/repository.ts';
import { sha256 } from '../../../system/digest.ts';
import { readIfExists } from '../../../system/files.ts';
import type { Invocation } from '../../../system/invocation.ts';
import type { Environment } from '../../../system/process.ts';
import { bundledSkills, type Skill } from './bundle.ts';
import { foldersInUse, namedFolders, type PlaceRequest, RECEIPT } from './places.ts';

/** `outdated`: as an earlier version installed it, or with a file gone. `edited`: holds text that is not ours. */
export type SkillState = 'current' | 'missing' | 'outdated' | 'edited';

export interface SkillsFolder {
  folder: string;
  skills: { name: string; state: SkillState }[];
}

const receiptSchema = v.pipe(v.string(), v.parseJson(), v.record(v.string(), v.string()));

/** The state of each skill in every usual folder that has them; none where they were never installed. */
export function checkSkills(root: string | undefined, env: Environment): SkillsFolder[] {
  return foldersInUse(root, env).map(inspectFolder);
}

/** For the folders that were named, or else all that are in use, which may be none. */
export async function checkRequestedSkills(invocation: Invocation, request: PlaceRequest): Promise<SkillsFolder[]> {
  const { cwd, env } = invocation;
  if ((request.target ?? request.dir) === undefined) return checkSkills((await findRepository(cwd, env))?.root, env);
  return (await namedFolders(invocation, request)).map(inspectFolder);
}

export function inspectFolder(folder: string): SkillsFolder {
  const receipt = v.safeParse(receiptSchema, readIfExists(join(folder, RECEIPT)));
  const installed = receipt.success ? receipt.output : {};
  return {
    folder,
    skills: bundledSkills().map((skill) => ({ name: skill.name, state: stateOf(skill, folder, installed) })),
  };
}

function stateOf({ files }: Skill, folder: string, installed: Record<string, string>): SkillState {
  const states = [...files].map(([path, bundled]): SkillState => {
    // Git may have changed the line ends of a committed copy.
    const text = readIfExists(join(folder, path))?.replaceAll('\r\n', '\n');
    if (text === undefined) return 'missing';
    if (text === bundled) return 'current';
    return sha256(text) === installed[path] ? 'outdated' : 'edited';
  });
  if (states.includes('edited')) return 'edited';
  return new Set(states).size === 1 && states[0] ? states[0] : 'outdated';
}
