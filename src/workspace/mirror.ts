import {
  constants,
  copyFileSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { errorCode } from '../system/errors.ts';
import { ifExists, writeAtomic } from '../system/files.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { ChangeMarker } from './change-marker.ts';
import { mayNameItsTree, readScript, relocateLink, relocateScript } from './relocation.ts';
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

  /** Whatever is at the `kept` paths stays as it is. Nothing is written before `after` has ended. */
  async restore(
    sources: readonly UntrackedFiles[],
    kept: readonly string[],
    { after, signal }: { after: Promise<unknown> | undefined; signal: AbortSignal },
  ): Promise<void> {
    if (sources.length === 0) return;
    const paths = sources.map(({ path }) => join(this.root, path));
    const marked = { paths, label: JSON.stringify([this.root, kept, sources.map(fingerprintOf)]) };
    if (await this.marker.holds(marked, after)) return;
    await after;
    const pass = new Pass(this.root, this.record ?? parseRecord(this.savedRecord), new Set(kept), signal);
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
    private readonly kept: ReadonlySet<string>,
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
    if (existed && this.kept.has(path)) return;
    for (const name of existed ? readdirSync(folder) : []) {
      if (!children.has(name) && !this.kept.has(`${path}/${name}`)) removeEntry(folder, name);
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
      this.copy(source.source + suffix, path, item, source.origin);
      this.copied = true;
      found = stamps();
    }
    if (found) this.after.set(path, found);
  }

  private copy(source: string, path: string, item: FileItem, origin: string): void {
    const target = `${this.root}/${path}`;
    try {
      if (item.kind === 'link') {
        symlinkSync(relocateLink(path, readlinkSync(source), origin, this.root), target);
        return;
      }
      // Without EXCL the new file is truncated first, and ext4 then writes it to disk as soon as it is closed.
      copyFileSync(source, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
      const script = mayNameItsTree(path) ? readScript(target) : undefined;
      const moved = script && relocateScript(script, origin, this.root);
      if (moved && moved !== script) rewrite(target, moved);
      // Build tools and Python's bytecode go by mtimes.
      utimesSync(target, item.mtimeMs / 1000, item.mtimeMs / 1000);
    } catch (error) {
      // The user may have removed it since it was listed, or be unable to read it. Or two names are one on this disk.
      if (!['ENOENT', 'EACCES', 'EEXIST'].includes(errorCode(error) ?? '')) throw error;
    }
  }
}

/** By replacing it, since it may be read-only. */
function rewrite(path: string, script: string): void {
  const { mode } = lstatSync(path);
  remove(path);
  writeFileSync(path, script, { encoding: 'latin1', mode });
}

function parseRecord(saved: Buffer | undefined): CopyRecord {
  const fields = saved?.toString().split('\0') ?? [];
  const record = new Map<string, string>();
  for (let at = 0; at + 1 < fields.length; at += 2) record.set(fields[at] ?? '', fields[at + 1] ?? '');
  return record;
}
