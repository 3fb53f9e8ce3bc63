import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import { RoundfixError } from '../system/errors.ts';
import { ifExists, listFolder } from '../system/files.ts';
import { shellQuote, someOf } from '../system/text.ts';

/** Where a checkout keeps its Specs. */
export interface SpecLayout {
  /** The top of the checkout. All else is relative to it. */
  root: string;
  specsRoot: string;
  /** Every folder that may hold archived Specs. `archive` writes to the first. */
  archives: [string, ...string[]];
}

export interface SpecLocation {
  slug: string;
  folder: string;
  archived: boolean;
}

const HISTORY = 'docs/history/specs';

/** `configured` is `specs.root`. */
export function specLayoutOf(root: string, configured: string | undefined): SpecLayout {
  const exists = (path: string): boolean => existsSync(join(root, path));
  const specsRoot = relative(root, resolve(root, configured ?? (exists('docs/specs') ? 'docs/specs' : 'specs'))) || '.';
  const beside = posix.join(specsRoot, '_archived');
  if (specsRoot !== 'docs/specs') return { root, specsRoot, archives: [beside] };
  // A repository that already archives beside its Specs goes on doing so, and its history stays in one place.
  return { root, specsRoot, archives: exists(beside) && !exists(HISTORY) ? [beside, HISTORY] : [HISTORY, beside] };
}

/** In name order. */
export function activeSpecs(layout: SpecLayout): SpecLocation[] {
  return specsIn(layout, layout.specsRoot, false);
}

export function archivedSpecs(layout: SpecLayout): SpecLocation[] {
  return layout.archives.flatMap((archive) => specsIn(layout, archive, true));
}

/** Whether an archive holds this slug, as a folder or as the one-file record that other tools leave. */
export function isArchived({ root, archives }: SpecLayout, slug: string): boolean {
  return archives.some((archive) => [slug, `${slug}.md`].some((name) => existsSync(join(root, archive, name))));
}

/** The Spec that `name` means: an active slug, an archived one, or a path from `cwd` to its folder or manifest. */
export function findSpec(layout: SpecLayout, name: string, cwd: string): SpecLocation {
  const { root, specsRoot, archives } = layout;
  const stored = /[/\\]|^\.{0,2}$/.test(name)
    ? []
    : [specsRoot, ...archives].map((place) => resolve(root, place, name));
  const typed = ifExists(() => realpathSync(resolve(cwd, name.replace(/_tasks\.md$/, ''))));
  const path = [...stored, ...(typed ? [typed] : [])].find(isSpecFolder);
  if (path === undefined) throw unknownSpec(layout, name);
  return {
    slug: basename(path),
    folder: relative(root, path),
    archived: archives.includes(relative(root, dirname(path))),
  };
}

/** As `findSpec`, for work that an archived Spec cannot take. */
export function findActiveSpec(layout: SpecLayout, name: string, cwd: string): SpecLocation {
  const found = findSpec(layout, name, cwd);
  if (!found.archived) return found;
  throw new RoundfixError('preflight', `Spec "${found.slug}" is archived, in ${found.folder}`, {
    hint: `Bring it back with \`roundfix archive --undo ${shellQuote(found.slug)}\`.`,
  });
}

function specsIn({ root }: SpecLayout, place: string, archived: boolean): SpecLocation[] {
  return listFolder(resolve(root, place))
    .filter((slug) => !/^[._]/.test(slug) && isSpecFolder(resolve(root, place, slug)))
    .map((slug) => ({ slug, folder: posix.join(place, slug), archived }));
}

function isSpecFolder(path: string): boolean {
  return ['_tasks.md', '_prd.md', '_supersession.md'].some((name) => ifExists(() => statSync(join(path, name))));
}

function unknownSpec(layout: SpecLayout, name: string): RoundfixError {
  const slugs = activeSpecs(layout).map(({ slug }) => slug);
  const close = slugs.filter((slug) => slug.toLowerCase().includes(name.toLowerCase()));
  const hint =
    slugs.length === 0
      ? 'There are no Specs yet. Start one with `roundfix spec new <slug>`.'
      : `Name one of these: ${someOf(close.length > 0 ? close : slugs, 10)}. \`roundfix spec list\` shows them all.`;
  const why = isArchived(layout, name) ? 'is archived, and only its record is left' : `is not in ${layout.specsRoot}/`;
  return new RoundfixError('preflight', `Spec "${name}" ${why}`, { hint });
}
