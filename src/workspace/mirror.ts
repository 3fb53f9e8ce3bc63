import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { ifExists, writeAtomic } from '../system/files.ts';
import { sideBySide } from '../system/side-by-side.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { ChangeMarker, WORTH_MARKING } from './change-marker.ts';
import { copyAside } from './copiers.ts';
import type { FileCopy } from './copy-file.ts';
import { ensureFolder, remove, removeEntry } from './removal.ts';
import { type FileItem, fingerprintOf, type Item, stampAt, type UntrackedFiles } from './untracked-files.ts';

const BREATHE_EVERY_MS = 50;
const FILES_AT_ONCE = 200;

/** For each file, the stamps of its source and of its copy when it was made. */
type CopyRecord = Map<string, string>;

type Due = FileCopy & { stamp: string };

/**
 * Keeps copies of untracked files under `root` equal to their sources, by comparing the stat data of both sides.
 * They are real copies: through a hard link or a linked folder, an agent's edit would reach the user's own files.
 */
export class Mirror {
  /** As it was before anything ran in the workspace. */
  private readonly savedRecord: Buffer | undefined;
  private record: CopyRecord | undefined;
  private readonly marker: ChangeMarker;

  constructor(
    private readonly root: string,
    private readonly recordFile: string,
  ) {
    this.savedRecord = ifExists(() => readFileSync(recordFile));
    this.marker = new ChangeMarker(`${recordFile}.seal`);
  }

  /** Nothing is written before `after` has ended. */
  async restore(
    sources: readonly UntrackedFiles[],
    { after, signal }: { after: Promise<unknown> | undefined; signal: AbortSignal },
  ): Promise<void> {
    if (sources.length === 0) return;
    const paths = sources.map(({ path }) => join(this.root, path));
    const marked = { paths, label: JSON.stringify([this.root, sources.map(fingerprintOf)]) };
    if (await this.marker.holds(marked, after)) return;
    await after;
    const pass = new Pass(this.root, this.record ?? parseRecord(this.savedRecord), signal);
    for (const source of sources) await pass.restore(source);
    await pass.copy();
    this.record = pass.after;
    if (pass.due.length > 0) writeAtomic(this.recordFile, [...pass.after].flat().join('\0'));
    if (pass.after.size >= WORTH_MARKING) await this.marker.set(marked);
  }
}

/** One comparison of every copy with its source, which mends those that differ. */
class Pass {
  readonly after: CopyRecord = new Map();
  readonly due: Due[] = [];
  private breathed = Date.now();

  constructor(
    private readonly root: string,
    private readonly before: CopyRecord,
    private readonly signal: AbortSignal,
  ) {}

  async restore(source: UntrackedFiles): Promise<void> {
    for (const folder of ancestorsOf(source.path)) ensureFolder(join(this.root, folder));
    if (source.item.kind === 'folder') await this.restoreFolder(source, '', source.item.children);
    else this.compare(source, '', source.item, true);
  }

  private async restoreFolder(
    source: UntrackedFiles,
    suffix: string,
    children: ReadonlyMap<string, Item>,
  ): Promise<void> {
    const path = source.path + suffix;
    const folder = `${this.root}/${path}`;
    const existed = ensureFolder(folder);
    for (const name of existed ? readdirSync(folder) : []) {
      if (!children.has(name)) removeEntry(folder, name);
    }
    for (const [name, child] of children) {
      if (child.kind === 'folder') await this.restoreFolder(source, `${suffix}/${name}`, child.children);
      else this.compare(source, `${suffix}/${name}`, child, existed);
    }
    // Synchronous calls are several times faster, but other workspaces and Ctrl-C need their turn.
    if (Date.now() - this.breathed < BREATHE_EVERY_MS) return;
    await breathe();
    this.signal.throwIfAborted();
    this.breathed = Date.now();
  }

  /** Makes the copies that `restore` found to be due. Neighbours go together, since the kernel locks their folder. */
  async copy(): Promise<void> {
    const { due, root, signal } = this;
    const starts = Array.from({ length: Math.ceil(due.length / FILES_AT_ONCE) }, (_, at) => at * FILES_AT_ONCE);
    await sideBySide(starts, async (start) => {
      const files = due.slice(start, start + FILES_AT_ONCE);
      const stamps = await copyAside({ files, root }, signal);
      for (const [at, { path, stamp }] of files.entries())
        if (stamps[at]) this.after.set(path, `${stamp} ${stamps[at]}`);
    });
  }

  /** Notes that a copy is due, unless the one that is there will do. */
  private compare(
    { source, origin, path: top }: UntrackedFiles,
    suffix: string,
    item: FileItem,
    mayExist: boolean,
  ): void {
    const { kind, stamp, mtimeMs } = item;
    const path = top + suffix;
    const found = mayExist ? stampAt(`${this.root}/${path}`) : undefined;
    if (found && `${stamp} ${found}` === this.before.get(path)) return void this.after.set(path, `${stamp} ${found}`);
    if (found) remove(`${this.root}/${path}`);
    this.due.push({ source: source + suffix, origin, path, isLink: kind === 'link', mtimeMs, stamp });
  }
}

function parseRecord(saved: Buffer | undefined): CopyRecord {
  const fields = saved?.toString().split('\0') ?? [];
  const record = new Map<string, string>();
  for (let at = 0; at + 1 < fields.length; at += 2) record.set(fields[at] ?? '', fields[at + 1] ?? '');
  return record;
}
