// A Spec that git does not hold: it lies outside the repository, behind a link, or is ignored. Its statuses cannot land
// with a commit, so each is noted before the commit is made, and written once that commit is on the branch.
import { existsSync, realpathSync, rmSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import * as v from 'valibot';
import { diskSource, type FileSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import type { Spec } from '../../documents/spec.ts';
import type { SpecLocation } from '../../documents/spec-location.ts';
import { wordingOf } from '../../documents/task.ts';
import type { Project } from '../../engine/project.ts';
import { isAncestor } from '../../git/branches.ts';
import { listCommits, trailerOf } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';
import { decodeText, readTextFile } from '../../system/decode-text.ts';
import { sha256 } from '../../system/digest.ts';
import { RoundfixError } from '../../system/errors.ts';
import { listFolder, readIfExists, writeAtomic } from '../../system/files.ts';

const ENTRY = v.object({
  task: v.string(),
  /** The Task's file, from the Spec's folder, and what it asked for. */
  file: v.string(),
  asks: v.string(),
  /** The commit that the work was judged on top of, and whether it made one of its own. */
  onto: v.string(),
  commits: v.boolean(),
  /** In base64, by their paths from the Spec's folder. */
  files: v.record(v.string(), v.string()),
});

/** What is to be written into the Spec once a Task's work is on the branch. */
type Entry = v.InferOutput<typeof ENTRY>;

/** Where a workspace shows its copy of the Spec. */
const COPIES = 'roundfix-spec';

export class OutsideSpec {
  /** The folder of that copy, which never lands. */
  readonly copy: string;
  readonly folder: string;
  private readonly ledger: string;

  constructor(
    private readonly project: Project,
    private readonly location: SpecLocation,
  ) {
    this.copy = posix.join(COPIES, location.slug);
    this.folder = resolve(project.repository.root, location.folder);
    this.ledger = join(project.stateDir, 'unwritten', sha256(this.folder));
  }

  /** The Spec at its real place, as it will be once what has landed in `head` is written. */
  async sourceAt(head: string | undefined): Promise<FileSource> {
    const disk = diskSource(this.project.repository.root);
    const due = (await this.dueAt(head)).filter((entry) => this.isUnedited(entry));
    const texts = new Map(due.map(({ file, files }) => [posix.join(this.location.folder, file), files[file] ?? '']));
    return {
      ...disk,
      read: async (path) =>
        texts.has(path) ? decodeText(Buffer.from(texts.get(path) ?? '', 'base64'), path) : disk.read(path),
    };
  }

  /** The Spec with the paths that it has in a workspace. */
  asCopy(spec: Spec): Spec {
    const tasks = spec.tasks.map((task) => ({
      ...task,
      path: posix.join(this.copy, relative(spec.folder, task.path)),
    }));
    return { ...spec, folder: this.copy, tasks };
  }

  /** The real file for one of those paths. */
  fileOf(path: string): string {
    return join(this.folder, posix.relative(this.copy, path));
  }

  /** The real files, by those paths. */
  get source(): FileSource {
    const disk = diskSource(this.folder);
    return {
      read: (path) => disk.read(this.fileOf(path)),
      exists: (path) => disk.exists(this.fileOf(path)),
      list: (path) => disk.list(this.fileOf(path)),
    };
  }

  note(entry: Entry): void {
    writeAtomic(this.fileFor(entry), JSON.stringify(entry));
  }

  /** Writes what has landed in `head`. Returns the Tasks that were edited meanwhile, which stay as they are. */
  async write(head: string | undefined): Promise<string[]> {
    const edited: string[] = [];
    for (const entry of await this.dueAt(head)) {
      if (!this.isUnedited(entry)) edited.push(entry.task);
      else {
        // The status goes last, since it says that the rest is there.
        const names = [...Object.keys(entry.files).filter((name) => name !== entry.file), entry.file];
        for (const name of names) writeAtomic(join(this.folder, name), Buffer.from(entry.files[name] ?? '', 'base64'));
      }
      rmSync(this.fileFor(entry), { force: true });
    }
    return edited;
  }

  private fileFor({ task }: Entry): string {
    return join(this.ledger, `${sha256(task)}.json`);
  }

  private isUnedited({ file, asks }: Entry): boolean {
    const path = join(this.folder, file);
    const found = readTextFile(path);
    return found !== undefined && wordingOf({ text: found.text, path }) === asks;
  }

  private async dueAt(head: string | undefined): Promise<Entry[]> {
    const { repository } = this.project;
    const due: Entry[] = [];
    for (const name of listFolder(this.ledger).filter((one) => one.endsWith('.json'))) {
      const read = v.safeParse(v.pipe(v.string(), v.parseJson(), ENTRY), readIfExists(join(this.ledger, name)));
      if (!read.success || !head || !(await repository.objects.find(read.output.onto))) continue;
      const { task, onto, commits } = read.output;
      const hasLanded = commits
        ? (await tasksCommitted(repository, this.location.slug, onto, head)).has(task)
        : await isAncestor(repository, onto, head);
      if (hasLanded) due.push(read.output);
    }
    return due;
  }
}

/** The ids of the Spec's Tasks that have a commit after `base`. */
export async function tasksCommitted(
  repository: Repository,
  slug: string,
  base: string,
  tip: string,
): Promise<Set<string>> {
  const commits = await listCommits(repository, [`${base}..${tip}`]);
  const own = commits.filter(({ message }) => trailerOf(message, 'Roundfix-Spec') === slug);
  return new Set(own.flatMap(({ message }) => trailerOf(message, 'Roundfix-Task') ?? []));
}

/** A link to another folder of the repository leads to an ordinary Spec. */
export function followLinks(root: string, location: SpecLocation): SpecLocation {
  const real = relative(root, realpathSync(resolve(root, location.folder)));
  return posix.basename(real) === location.slug ? { ...location, folder: real } : location;
}

/** Whether the checkout has a Spec that `commit`, with all that is uncommitted, does not. */
export async function isOutside(
  { root, objects }: Repository,
  { folder }: SpecLocation,
  commit: string,
): Promise<boolean> {
  const manifest = posix.join(folder, MANIFEST);
  if (folder.startsWith('../')) return true;
  return existsSync(join(root, manifest)) && !(await objects.find(`${commit}:${manifest}`));
}

export function outsideRefusal({ folder }: SpecLocation, what: string): RoundfixError {
  return new RoundfixError('preflight', `${what} takes a Spec from a commit, and git does not hold this one`, {
    file: folder,
    hint: 'Run it with `roundfix implement` alone, or move it into the repository and commit it.',
  });
}
