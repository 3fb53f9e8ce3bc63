import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { ifExists, writeAtomic } from '../system/files.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { ChangeMarker } from './change-marker.ts';
import { copyFile } from './copy-file.ts';
import { ensureFolder, remove, removeEntry } from './removal.ts';
import { type FileItem, fingerprintOf, type Item, stampOf, type UntrackedFiles } from './untracked-files.ts';

const BREATHE_EVERY_MS = 50;
/** Below this many files, comparing them all is quicker than starting a process. */
const WORTH_MARKING = 2000;

/** For each file, the stamps of its source and of its copy when it was made. */
type CopyRecord = Map<string, string>;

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
    this.record = pass.after;
    if (pass.copied) writeAtomic(this.recordFile, [...pass.after].flat().join('\0'));
    if (pass.after.size >= WORTH_MARKING) await this.marker.set(marked);
  }
}

/** One comparison of every copy with its source, which mends those that differ. */
class Pass {
  readonly after: CopyRecord = new Map();
  copied = false;
  private breathed = Date.now();

  constructor(
    private readonly root: string,
    private readonly before: CopyRecord,
    private readonly signal: AbortSignal,
  ) {}

  async restore(source: UntrackedFiles): Promise<void> {
    for (const folder of ancestorsOf(source.path)) ensureFolder(join(this.root, folder));
    if (source.item.kind === 'folder') await this.restoreFolder(source, '', source.item.children);
    else this.restoreFile(source, '', source.item, true);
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
      else this.restoreFile(source, `${suffix}/${name}`, child, existed);
    }
    // Synchronous calls are several times faster, but other workspaces and Ctrl-C need their turn.
    if (Date.now() - this.breathed < BREATHE_EVERY_MS) return;
    await breathe();
    this.signal.throwIfAborted();
    this.breathed = Date.now();
  }

  private restoreFile(source: UntrackedFiles, suffix: string, item: FileItem, mayExist: boolean): void {
    const path = source.path + suffix;
    const target = `${this.root}/${path}`;
    const stamps = (): string | undefined => {
      const stats = lstatSync(target, { throwIfNoEntry: false });
      return stats && `${item.stamp} ${stampOf(stats)}`;
    };
    let found = mayExist ? stamps() : undefined;
    if (!found || found !== this.before.get(path)) {
      if (found) remove(target);
      const file = { source: source.source + suffix, path, isLink: item.kind === 'link', mtimeMs: item.mtimeMs };
      copyFile(file, source.origin, this.root);
      this.copied = true;
      found = stamps();
    }
    if (found) this.after.set(path, found);
  }
}

function parseRecord(saved: Buffer | undefined): CopyRecord {
  const fields = saved?.toString().split('\0') ?? [];
  const record = new Map<string, string>();
  for (let at = 0; at + 1 < fields.length; at += 2) record.set(fields[at] ?? '', fields[at + 1] ?? '');
  return record;
}
