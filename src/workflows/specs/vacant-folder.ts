import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { MANIFEST } from '../../documents/manifest.ts';
import { isArchived, type SpecLayout } from '../../documents/spec-location.ts';
import { RoundfixError } from '../../system/errors.ts';

/** The folder for a new Spec, if its slug is free and can also name a branch. */
export function vacantFolder(layout: SpecLayout, slug: string, hint: string): string {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,99}$/u.test(slug) || /\.\.|\.(?:lock)?$/.test(slug)) {
    throw new RoundfixError('usage', `"${slug}" cannot name a Spec`, {
      hint: 'Use letters, digits and hyphens, such as user-auth.',
    });
  }
  const folder = posix.join(layout.specsRoot, slug);
  if (isArchived(layout, slug)) throw new RoundfixError('preflight', `an archived Spec is named "${slug}"`, { hint });
  if (!existsSync(resolve(layout.root, folder, MANIFEST))) return folder;
  throw new RoundfixError('preflight', `Spec "${slug}" already exists, in ${folder}`, { hint });
}
