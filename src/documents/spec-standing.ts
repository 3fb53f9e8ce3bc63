import { posix } from 'node:path';
import type { FileSource } from './file-source.ts';
import { parseFrontmatter, textOf } from './frontmatter.ts';

export const PRD = '_prd.md';
export const SUPERSESSION = '_supersession.md';

export interface Standing {
  /** The PRD's `status`; `active` where it gives none. */
  status: string;
  supersededBy?: string;
}

export async function readStanding(source: FileSource, folder: string): Promise<Standing> {
  const field = async (name: string, key: string): Promise<string | undefined> => {
    const path = posix.join(folder, name);
    const found = await source.read(path);
    return found && textOf(parseFrontmatter(found.text, path).fields[key]);
  };
  return {
    status: (await field(PRD, 'status'))?.toLowerCase() || 'active',
    supersededBy: await field(SUPERSESSION, 'superseded_by'),
  };
}
