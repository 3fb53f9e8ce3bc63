import { join, relative } from 'node:path';
import { readTextFile } from '../../../system/decode-text.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { listFolder } from '../../../system/files.ts';
import { listFiles } from '../../../system/list-files.ts';
import { packagePath } from '../../../system/package-files.ts';
import { holdsMarker } from './blocks.ts';

/** A folder of Markdown. Each file becomes the block of the repository's file of the same path. */
export interface BaselineProfile {
  id: string;
  /** `built-in`, or its folder in the repository. */
  source: string;
  templates: Record<string, string>;
  /** The names that its templates hold as `{{name}}`. */
  decisions: string[];
}

export const DEFAULT_PROFILE = 'standard';
export const PLACEHOLDER = /\{\{([\w.-]{1,80})\}\}/g;

const OWN_PROFILES = '.roundfix/templates/baseline';

/** The only files that a baseline writes a block into. */
export function isManagedPath(path: string): boolean {
  return /^(AGENTS\.md|CLAUDE\.md|docs\/agents\/\w[\w.-]*\.md)$/.test(path);
}

export function ownProfileFolder(root: string, id: string): string {
  if (/^\w[\w.-]*$/.test(id)) return join(root, OWN_PROFILES, id);
  throw new RoundfixError('usage', `"${id}" cannot name a profile`, { hint: 'Use letters, digits and dashes.' });
}

/** The repository's own profile of that name, else the built-in one. */
export function loadProfile(root: string, id: string): BaselineProfile {
  const own = ownProfileFolder(root, id);
  const folder = [own, packagePath('templates', 'baseline', id)].find((path) => markdownIn(path).length > 0);
  if (!folder) {
    const known = new Set([DEFAULT_PROFILE, ...listFolder(join(root, OWN_PROFILES))]);
    throw new RoundfixError('preflight', `unknown baseline profile "${id}"`, {
      hint: `Name one of ${[...known].join(', ')}, or start your own with \`roundfix baseline profile init ${id}\`.`,
    });
  }
  const source = folder === own ? relative(root, own) : 'built-in';
  const entries = markdownIn(folder).map((path) => [path, readBlockTemplate(folder, path, source)] as const);
  const names = entries.flatMap(([, text]) => [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name));
  return { id, source, templates: Object.fromEntries(entries), decisions: [...new Set(names)].sort() };
}

function markdownIn(folder: string): string[] {
  return listFiles(folder).filter((path) => path.endsWith('.md'));
}

function readBlockTemplate(folder: string, path: string, source: string): string {
  const file = join(source, path);
  const text = readTextFile(join(folder, path), file)?.text ?? '';
  if (isManagedPath(path) && !holdsMarker(text)) return text;
  const problem = isManagedPath(path)
    ? 'a profile holds the text between the markers, not the markers'
    : 'a profile may hold only AGENTS.md, CLAUDE.md and docs/agents/*.md';
  throw new RoundfixError('preflight', problem, {
    file,
    hint: 'Mend it, then run `roundfix baseline profile validate`.',
  });
}
