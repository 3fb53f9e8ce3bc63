import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseFrontmatter } from '../../../documents/frontmatter.ts';
import { listFolder } from '../../../system/files.ts';
import { listFiles } from '../../../system/list-files.ts';
import { packagePath } from '../../../system/package-files.ts';

export interface Skill {
  name: string;
  description: string;
  /** The text of each file, by its path from the skills folder. */
  files: Map<string, string>;
}

/** The skills that ship with Roundfix. */
export function bundledSkills(): Skill[] {
  const folder = packagePath('templates', 'skills');
  return listFolder(folder).map((name) => {
    const paths = listFiles(join(folder, name)).map((path) => `${name}/${path}`);
    const files = new Map(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
    const entry = `${name}/SKILL.md`;
    const { fields } = parseFrontmatter(files.get(entry) ?? '', entry);
    return { name, description: String(fields.description), files };
  });
}
