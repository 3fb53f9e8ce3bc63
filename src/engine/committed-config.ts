import { posix } from 'node:path';
import { loadConfigText, PROJECT_CONFIG } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { treeSource } from '../documents/file-source.ts';
import type { ObjectStore } from '../git/objects.ts';
import { listTree, MODE } from '../git/trees.ts';
import type { Invocation } from '../system/invocation.ts';

/** As `loadConfig`, with the project's config as `commit` has it, where it may be a link to another of its files. */
export async function loadConfigAt(objects: ObjectStore, commit: string, invocation: Invocation): Promise<Config> {
  const source = treeSource(objects, commit);
  const found = await source.read(PROJECT_CONFIG);
  const isLink = (await listTree(objects, commit)).get(PROJECT_CONFIG)?.mode === MODE.symlink;
  const project = isLink && found ? await source.read(posix.normalize(found.text)) : found;
  return loadConfigText(project?.text, invocation, project?.encoding);
}
