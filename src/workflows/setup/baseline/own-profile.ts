import { join } from 'node:path';
import { createStateDir, openProject } from '../../../engine/project.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { listFolder } from '../../../system/files.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { writeAll } from '../../../system/write-all.ts';
import { readManifest } from './manifest.ts';
import { type BaselineProfile, DEFAULT_PROFILE, loadProfile, ownProfileFolder } from './profile.ts';

/** The profile of that name, or else the one in use. Loading it validates it. */
export async function readProfile(invocation: Invocation, id: string | undefined): Promise<BaselineProfile> {
  const { root } = (await openProject(invocation)).repository;
  return loadProfile(root, id ?? readManifest(root).baseline?.profile ?? DEFAULT_PROFILE);
}

/** Starts the repository's own profile as a copy of the built-in one. */
export async function startProfile(invocation: Invocation, id: string): Promise<BaselineProfile> {
  const { root } = (await openProject(invocation)).repository;
  const folder = ownProfileFolder(root, id);
  if (listFolder(folder).length > 0) {
    throw new RoundfixError('preflight', `${folder} already exists`, { hint: 'Edit it, or choose another name.' });
  }
  const { templates } = loadProfile(root, DEFAULT_PROFILE);
  createStateDir(join(root, '.roundfix'));
  writeAll(Object.entries(templates).map(([path, content]) => ({ path: join(folder, path), content })));
  return loadProfile(root, id);
}
