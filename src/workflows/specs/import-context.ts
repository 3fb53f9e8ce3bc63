import { statSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve } from 'node:path';
import type { ContextEntry } from '../../documents/context-section.ts';
import { isGovernedPath } from '../../documents/governed-paths.ts';
import type { ListFormat, ListItem } from '../../documents/task-lists/task-list.ts';
import { git, splitNul } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { readTextFile } from '../../system/decode-text.ts';
import { ifExists, listFolder } from '../../system/files.ts';
import type { ListSource } from './import-source.ts';

type Entry = Pick<ContextEntry, 'kind' | 'path'>;

interface ListContext {
  contextOf(items: readonly ListItem[]): Entry[];
  /** Documents beside the list that git does not hold, and so no workspace would. */
  enclosures: Map<string, string>;
}

const BESIDE =
  /^_?(?:requirements?|design|plan|spec|proposal|research|data-model|quickstart|prd|techspec|architecture|bugfix|constitution|project|roadmap)\.(?:md|txt)$|-(?:context|research|ui-spec)\.md$/i;
/** Where a tool keeps more of them, from the list's folder. */
const FOLDERS: Partial<Record<ListFormat, string[]>> = {
  'spec-kit': ['contracts', '../../.specify/memory'],
  openspec: ['specs/*', '../..'],
  kiro: ['../../steering'],
  compozy: ['adrs'],
  'task-master': ['../docs'],
  gsd: ['../..'],
  story: ['..'],
};
/** These hold more about an item than its own entry does. */
const PROSE: readonly ListFormat[] = ['plan', 'cursor', 'gsd', 'checklist', 'spec-kit', 'kiro', 'openspec'];
const [MOST_DOCUMENTS, MOST_NAMED] = [20, 28];

/** What the list's author had in front of them: the documents beside the list, and the files that an item names. */
export async function readListContext(repository: Repository, source: ListSource): Promise<ListContext> {
  const { root } = repository;
  const listed = await git(repository, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  const visible = new Set(splitNul(listed.text).filter((path) => !/[\\\p{Cc}]/u.test(path)));
  const byName = new Map<string, string[]>();
  for (const path of visible) byName.set(posix.basename(path), [...(byName.get(posix.basename(path)) ?? []), path]);

  const { format, items } = source.list;
  const homeOf = ({ path = source.path }: ListItem): string => resolve(root, path);
  const homes = format === 'github' ? [] : [...new Set(items.filter(({ done }) => !done).map(homeOf))];
  const documents = new Map(
    homes.map((home) => [home, documentsFor(home, format).map((path) => relative(root, path))]),
  );
  const hidden = [...new Set([...documents.values()].flat())].filter((path) => !visible.has(path));
  const enclosures = new Map(
    hidden
      .filter((path) => /\.(?:md|txt)$/i.test(path))
      .map((path) => [
        path.startsWith('../') ? basename(path) : path,
        readTextFile(resolve(root, path), path)?.text ?? '',
      ]),
  );

  const named = (item: ListItem): string[] =>
    pathsIn([item.text, item.details, ...(item.criteria ?? [])].join('\n')).flatMap((written) => {
      const exact = [posix.normalize(written), relative(root, resolve(dirname(homeOf(item)), written))];
      // A list may leave out the folders above, which is unambiguous where only one file fits.
      const ending = (byName.get(posix.basename(written)) ?? []).filter((path) => path.endsWith(`/${written}`));
      return exact.find((path) => visible.has(path)) ?? (ending.length === 1 && written.includes('.') ? ending : []);
    });
  const contextOf = (group: readonly ListItem[]): Entry[] => {
    const read = new Set(
      group.flatMap((item) => documents.get(homeOf(item)) ?? []).filter((path) => visible.has(path)),
    );
    const touched = new Set(group.flatMap(named).filter((path) => !read.has(path) && isFile(join(root, path))));
    return [
      ...[...read].slice(0, MOST_DOCUMENTS).map((path): Entry => ({ kind: 'instruction', path })),
      // To name a Governed Path as an interface would ask for an authorization record.
      ...[...touched]
        .slice(0, MOST_NAMED)
        .map((path): Entry => ({ kind: isGovernedPath(path) ? 'instruction' : 'interface', path })),
    ];
  };
  return { contextOf, enclosures };
}

function documentsFor(home: string, format: ListFormat): string[] {
  const folder = isFile(home) ? dirname(home) : home;
  const within = (place: string): string[] => listFolder(place).map((name) => join(place, name));
  const more = (FOLDERS[format] ?? []).flatMap((name) => {
    const place = join(folder, name.replace('/*', ''));
    const files = name.endsWith('*') ? within(place).flatMap(within) : within(place);
    return name.endsWith('..') ? files.filter((path) => BESIDE.test(basename(path))) : files;
  });
  // `2026-01-05-search-design.md` belongs to `2026-01-05-search.md` and to `2026-01-05-search-plan.md`.
  const stem = basename(home).replace(/(?:[-_.](?:implementation|impl|plan|tasks))*\.\w+$/i, '');
  const isTwin = (name: string): boolean =>
    name.startsWith(stem) && /^[-_.](?:design|spec|requirements|prd)\.md$/i.test(name.slice(stem.length));
  const beside = within(folder).filter((path) => BESIDE.test(basename(path)) || isTwin(basename(path)));
  const twins = within(join(folder, '../specs')).filter((path) => isTwin(basename(path)));
  const found = [...beside, ...twins, ...more].filter((path) => path !== home);
  return [...(PROSE.includes(format) ? [home] : []), ...found].filter(isFile);
}

/** Words that could be paths, less a line number or an anchor. */
function pathsIn(text: string): string[] {
  const words = text.split(/[\s`'"<>,;*|=]+|\]\(|:(?!\/)|#/).filter((word) => word.length < 300);
  const bare = words
    .flatMap((word) => [word, word.replace(/^[([]+|[)\].]+$/g, '')])
    .map((word) => word.replace(/^@?\.?\/|^@/, ''));
  return [...new Set(bare)].filter((word) => /\w[./]\w|^\.\w|^[A-Z]\w+file$/.test(word));
}

function isFile(path: string): boolean {
  return ifExists(() => statSync(path))?.isFile() ?? false;
}
