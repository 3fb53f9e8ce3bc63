import {
  constants,
  copyFileSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { errorCode } from '../system/errors.ts';
import { readIfExists, writeAtomic } from '../system/files.ts';
import { mayNameItsTree, readScript, relocateLink, relocateScript } from './relocation.ts';
import { ensureFolder, remove, removeEntry } from './removal.ts';
import { type FileItem, type Item, type Stock, stampOf } from './stock.ts';
import { ancestorsOf } from './sweep.ts';

const BREATHE_EVERY_MS = 50;

/**
 * Keeps copies of untracked files under `root` equal to their sources, by comparing the stat data of both sides.
 * They are real copies: through a hard link or a linked folder, an agent's edit would reach the user's own files.
 */
export class Mirror {
  /** For each file, the stamps of its source and of its copy when it was made. */
  private record: Map<string, string> | undefined;

  constructor(
    private readonly root: string,
    private readonly recordFile: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Whatever is at the `kept` paths stays as it is. */
  async restore(stocks: readonly Stock[], kept: readonly string[] = []): Promise<void> {
    if (stocks.length === 0) return;
    const before = this.record ?? readRecord(this.recordFile);
    const after = new Map<string, string>();
    const keep = new Set(kept);
    let changed = false;
    let breathed = Date.now();

    const restoreFile = (stock: Stock, suffix: string, item: FileItem, isNew: boolean): void => {
      const path = stock.path + suffix;
      const target = `${this.root}/${path}`;
      let stats = isNew ? undefined : lstatSync(target, { throwIfNoEntry: false });
      const known = before.get(path);
      if (stats && known === `${item.stamp} ${stampOf(stats)}`) return void after.set(path, known);
      if (stats) remove(target);
      changed = true;
      this.copy(stock, suffix, item);
      stats = lstatSync(target, { throwIfNoEntry: false });
      if (stats) after.set(path, `${item.stamp} ${stampOf(stats)}`);
    };

    const restoreItem = async (stock: Stock, suffix: string, item: Item): Promise<void> => {
      if (item.kind !== 'folder') return restoreFile(stock, suffix, item, false);
      const path = stock.path + suffix;
      const folder = `${this.root}/${path}`;
      const existed = ensureFolder(folder);
      if (existed && keep.has(path)) return;
      for (const name of existed ? readdirSync(folder) : []) {
        if (!item.children.has(name) && !keep.has(`${path}/${name}`)) removeEntry(folder, name);
      }
      for (const [name, child] of item.children) {
        if (child.kind === 'folder') await restoreItem(stock, `${suffix}/${name}`, child);
        else restoreFile(stock, `${suffix}/${name}`, child, !existed);
      }
      // Synchronous calls are several times faster, but other workspaces and Ctrl-C need their turn.
      if (Date.now() - breathed < BREATHE_EVERY_MS) return;
      await breathe();
      this.signal.throwIfAborted();
      breathed = Date.now();
    };

    for (const stock of stocks) {
      for (const folder of ancestorsOf(stock.path)) ensureFolder(join(this.root, folder));
      await restoreItem(stock, '', stock.item);
    }
    this.record = after;
    if (changed) writeAtomic(this.recordFile, [...after].flat().join('\0'));
  }

  private copy({ path, source, origin }: Stock, suffix: string, item: FileItem): void {
    const [from, to] = [source + suffix, `${this.root}/${path}${suffix}`];
    try {
      if (item.kind === 'link') symlinkSync(relocateLink(path + suffix, readlinkSync(from), origin, this.root), to);
      if (item.kind !== 'file') return;
      copyFileSync(from, to, constants.COPYFILE_FICLONE);
      const script = mayNameItsTree(path + suffix) ? readScript(to) : undefined;
      const moved = script && relocateScript(script, origin, this.root);
      if (moved && moved !== script) rewrite(to, moved);
      // Build tools and Python's bytecode go by mtimes.
      utimesSync(to, item.mtimeMs / 1000, item.mtimeMs / 1000);
    } catch (error) {
      // The user may have removed it since it was listed, or be unable to read it themselves.
      if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'EACCES') throw error;
    }
  }
}

/** By replacing it, since it may be read-only. */
function rewrite(path: string, script: string): void {
  const { mode } = lstatSync(path);
  remove(path);
  writeFileSync(path, script, { encoding: 'latin1', mode });
}

function readRecord(file: string): Map<string, string> {
  const fields = readIfExists(file)?.split('\0') ?? [];
  const record = new Map<string, string>();
  for (let at = 0; at + 1 < fields.length; at += 2) record.set(fields[at] ?? '', fields[at + 1] ?? '');
  return record;
}
