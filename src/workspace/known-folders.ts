import { lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../system/digest.ts';
import { listFolder, writeAtomic } from '../system/files.ts';
import { ChangeMarker, type MarkedPaths, WORTH_MARKING } from './change-marker.ts';
import {
  knownAs,
  listUntrackedFiles,
  type Summary,
  sourceOf,
  summaryOf,
  type UntrackedFiles,
} from './untracked-files.ts';

interface Note {
  source: string;
  summary: Summary;
}

/**
 * Lists untracked files, for a caller that has `folder` to itself. What a large folder came to is noted there, and
 * while nothing in it changes, its files are only listed again if somebody asks for them.
 */
export class KnownFolders {
  /** By the name of its file, each note that still holds. The searches begin at once, beside the caller's other work. */
  private readonly notes = new Map<string, Promise<Note | undefined>>();

  constructor(
    private readonly root: string,
    private readonly folder: string,
  ) {
    mkdirSync(folder, { recursive: true });
    for (const name of listFolder(folder).filter((one) => !one.includes('.'))) {
      // It is only a cache, so one that cannot be read is as good as none.
      this.notes.set(
        name,
        stillTrue(join(folder, name)).catch(() => undefined),
      );
    }
  }

  async list(paths: readonly string[]): Promise<UntrackedFiles[]> {
    const { root } = this;
    const found: UntrackedFiles[] = [];
    for (const path of paths) {
      const [source, note] = [sourceOf(root, path), await this.notes.get(digest(path))];
      found.push(
        ...(note?.source === source ? [knownAs({ path, source, origin: root }, note.summary)] : this.read(path)),
      );
    }
    return found;
  }

  private read(path: string): UntrackedFiles[] {
    const since = Date.now();
    const listed = listUntrackedFiles(this.root, [path]);
    for (const files of listed) {
      const note = { source: files.source, summary: summaryOf(files) };
      // Another file system may keep another time.
      if (note.summary.count < WORTH_MARKING || lstatSync(note.source).dev !== lstatSync(this.folder).dev) continue;
      const file = join(this.folder, digest(path));
      writeAtomic(file, JSON.stringify(note));
      new ChangeMarker(`${file}.seal`).setAt(markedBy(note), since);
    }
    return listed;
  }
}

const markedBy = (note: Note): MarkedPaths => ({ paths: [note.source], label: JSON.stringify(note) });

async function stillTrue(file: string): Promise<Note | undefined> {
  const note: Note = JSON.parse(readFileSync(file, 'utf8'));
  return (await new ChangeMarker(`${file}.seal`).holds(markedBy(note))) ? note : undefined;
}
