import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { posix, relative, resolve } from 'node:path';
import { MANIFEST } from '../../../documents/manifest.ts';
import { MARKDOWN } from '../../../documents/markdown.ts';
import { rewriteLinks } from '../../../documents/markdown-links.ts';
import { Problems } from '../../../documents/problem.ts';
import { PRD } from '../../../documents/spec-standing.ts';
import { encodeText } from '../../../system/decode-text.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { ifExists, isInside } from '../../../system/files.ts';
import { filesMentioning } from '../mentions.ts';
import type { SpecStore } from '../spec-store.ts';
import { editOf, type Move } from './move.ts';

interface Route {
  from: string;
  to: string;
  /** The PRD as it should be afterwards; undefined, on either side, is no file. */
  restamp(prd: string | undefined, file: string): string | undefined;
  /** Told of each link that leaves the Spec and leads nowhere. */
  onBrokenLink?(file: string, link: string): void;
}

/** Plans the rename, the PRD's stamps, and the links out of and into the Spec. QA files keep every byte. */
export async function planMove(store: SpecStore, route: Route): Promise<Move> {
  const { root } = store.layout;
  const { from, to } = route;
  if (ifExists(() => lstatSync(resolve(root, to)))) {
    throw new RoundfixError('preflight', `the destination ${to} already exists`, {
      hint: `Rename ${from} or remove ${to}, then try again.`,
    });
  }
  const within = (folder: string, path: string): boolean => isInside(resolve(root, folder), resolve(root, path));
  const moved = (path: string): string =>
    within(from, path) ? posix.join(to, relative(resolve(root, from), resolve(root, path))) : path;
  const move: Move = { schema: 'roundfix-spec-move/v1', slug: posix.basename(from), from, to, edits: [], links: 0 };

  const retarget = (file: string, link: string): string => {
    const target = posix.join(file, '..', link);
    const leaves = within(from, file) && !within(from, target);
    if (leaves && !existsSync(resolve(root, target))) route.onBrokenLink?.(file, link);
    const [start, end] = [resolve(root, moved(file), '..'), resolve(root, moved(target))];
    if (resolve(start, link) === end) return link;
    move.links++;
    const way = relative(start, end) || '.';
    return (link.startsWith('./') && !way.startsWith('.') ? './' : '') + way + (link.endsWith('/') ? '/' : '');
  };

  const prd = posix.join(from, PRD);
  for (const file of new Set([prd, ...(await linkingFiles(store, from))])) {
    const edit = async (): Promise<void> => {
      const found = await store.source.read(file);
      const relinked = found && rewriteLinks(found.text, file, (link) => retarget(file, link));
      const text = file === prd ? route.restamp(relinked, file) : relinked;
      if (text === found?.text) return;
      const after = text === undefined ? undefined : encodeText(text, found?.encoding);
      move.edits.push(editOf(moved(file), found && readFileSync(resolve(root, file)), after));
    };
    // A stranger's file that cannot be read keeps its links, and stands in nobody's way.
    await (within(from, file) ? edit() : new Problems(file).attempt(edit));
  }
  return move;
}

async function linkingFiles(store: SpecStore, folder: string): Promise<string[]> {
  const { root } = store.layout;
  const own = readdirSync(resolve(root, folder), { recursive: true, encoding: 'utf8' }).sort();
  const files = [
    ...own.map((name) => posix.join(folder, name)),
    ...(await filesMentioning(store, posix.basename(folder))),
  ];
  const isEvidence = (path: string): boolean => {
    const owner = /^(.*)\/qa\//.exec(path)?.[1];
    return path.startsWith(`${folder}/qa/`) || (owner !== undefined && existsSync(resolve(root, owner, MANIFEST)));
  };
  return files.filter((path) => MARKDOWN.test(path) && !isEvidence(path) && lstatSync(resolve(root, path)).isFile());
}
