import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { ifExists, writeAtomic } from '../system/files.ts';
import { sideBySide } from '../system/side-by-side.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { ChangeMarker, WORTH_MARKING } from './change-marker.ts';
import { copyFileAside, type FileCopy } from './copy-file.ts';
import { ensureFolder, remove, removeEntry } from './removal.ts';
import { type FileItem, fingerprintOf, type Item, stampOf, type UntrackedFiles } from './untracked-files.ts';

const BREATHE_EVERY_MS = 50;

/** For each file, the stamps of its source and of its copy when it was made. */
type CopyRecord = Map<string, string>;

type Due = FileCopy & { origin: string; stamp: string };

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
    if (pass.copies) writeAtomic(this.recordFile, [...pass.after].flat().join('\0'));
    if (pass.after.size >= WORTH_MARKING) await this.marker.set(marked);
  }
}

/** One comparison of every copy with its source, which mends those that differ. */
class Pass {
  readonly after: CopyRecord = new Map();
  copies = false;
  private readonly due: Due[][] = [];
  private breathed = Date.now();

  constructor(
    private readonly root: string,
    private readonly before: CopyRecord,
    private readonly signal: AbortSignal,
  ) {}

  async restore(source: UntrackedFiles): Promise<void> {
    for (const folder of ancestorsOf(source.path)) ensureFolder(join(this.root, folder));
    if (source.item.kind === 'folder') await this.restoreFolder(source, '', source.item.children);
    else this.due.push(this.compare(source, '', source.item, true));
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
    const due: Due[] = [];
    for (const [name, child] of children) {
      if (child.kind === 'folder') await this.restoreFolder(source, `${suffix}/${name}`, child.children);
      else due.push(...this.compare(source, `${suffix}/${name}`, child, existed));
    }
    this.due.push(due);
    // Synchronous calls are several times faster, but other workspaces and Ctrl-C need their turn.
    if (Date.now() - this.breathed < BREATHE_EVERY_MS) return;
    await breathe();
    this.signal.throwIfAborted();
    this.breathed = Date.now();
  }

  /** Makes the copies that `restore` found to be due. Each folder's are made in turn, since the kernel locks it. */
  async copy(): Promise<void> {
    await sideBySide(this.due, async (files) => {
      for (const file of files) {
        this.signal.throwIfAborted();
        await copyFileAside(file, file.origin, this.root);
        const stamps = this.stampsOf(file.path, file.stamp);
        if (stamps) this.after.set(file.path, stamps);
      }
    });
  }

  /** Returns the copy that is to be made, unless the one that is there will do. */
  private compare(source: UntrackedFiles, suffix: string, item: FileItem, mayExist: boolean): Due[] {
    const { kind, stamp, mtimeMs } = item;
    const path = source.path + suffix;
    const found = mayExist ? this.stampsOf(path, stamp) : undefined;
    if (found && found === this.before.get(path)) {
      this.after.set(path, found);
      return [];
    }
    if (found) remove(`${this.root}/${path}`);
    this.copies = true;
    return [{ source: source.source + suffix, path, isLink: kind === 'link', mtimeMs, origin: source.origin, stamp }];
  }

  private stampsOf(path: string, ofSource: string): string | undefined {
    const stats = lstatSync(`${this.root}/${path}`, { throwIfNoEntry: false });
    return stats && `${ofSource} ${stampOf(stats)}`;
  }
}

function parseRecord(saved: Buffer | undefined): CopyRecord {
  const fields = saved?.toString().split('\0') ?? [];
  const record = new Map<string, string>();
  for (let at = 0; at + 1 < fields.length; at += 2) record.set(fields[at] ?? '', fields[at + 1] ?? '');
  return record;
}
