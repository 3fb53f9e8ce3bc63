import { realpathSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { PROJECT_CONFIG } from '../config/load.ts';
import { AUTHORIZATION } from '../documents/authorization.ts';
import { treeSource } from '../documents/file-source.ts';
import { MANIFEST, readManifest } from '../documents/manifest.ts';
import { Problems } from '../documents/problem.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Change } from '../git/trees.ts';
import { RoundfixError } from '../system/errors.ts';
import { ifExists } from '../system/files.ts';
import { fillTemplate, readOverrides, readTemplate } from '../system/templates.ts';
import { isAtOrUnder } from '../system/tree-paths.ts';
import type { Project } from './project.ts';

const TASK_NAME = /^task_\w+\.md$/;

/** What binds a Run. It is read before any agent starts, and never again. */
export class Rules {
  private readonly objects: ObjectStore;
  private readonly overrides: ReadonlyMap<string, string>;
  /** The project's config, and the file behind it where that is a link. */
  private readonly configFiles: readonly string[];
  /** The Task files that a graph names, by the graph's blob. */
  private readonly graphs = new Map<string, Promise<string[]>>();

  constructor({ repository: { objects, root }, stateDir }: Project) {
    this.objects = objects;
    this.overrides = readOverrides(stateDir);
    const linked = ifExists(() => relative(root, realpathSync(join(root, PROJECT_CONFIG))));
    this.configFiles = [PROJECT_CONFIG, ...(linked ? [linked.toLowerCase()] : [])];
  }

  /** Whether only a person may make this change to the commit `base`. */
  async isProtected({ path, before }: Change, base: string): Promise<boolean> {
    // On a file system that ignores case, any spelling would overwrite the real file.
    const folded = path.toLowerCase();
    const name = posix.basename(folded);
    if (isAtOrUnder('.roundfix', folded) || this.configFiles.includes(folded) || name === AUTHORIZATION) return true;
    return before !== undefined && (name === MANIFEST || (await this.isTask(path, base)));
  }

  /** The prompt `name`, filled in. */
  render(name: string, values: Record<string, string> = {}): string {
    return this.fill(`prompts/${name}.md`, values).trim();
  }

  /** The file at `path` under `templates/`, filled in. The user's copy wins. */
  fill(path: string, values: Record<string, string>): string {
    return fillTemplate(this.overrides.get(path) ?? readTemplate(path), values);
  }

  private async isTask(path: string, base: string): Promise<boolean> {
    if (!/\.(md|markdown)$/i.test(path)) return false;
    const folders = path.split('/').map((_, depth, parts) => parts.slice(0, depth).join('/'));
    for (const folder of folders.reverse()) {
      const manifest = posix.join(folder, MANIFEST);
      const found = await this.objects.find(`${base}:${manifest}`);
      if (!found) continue;
      const file = posix.relative(folder, path);
      if (TASK_NAME.test(file)) return true;
      const files = this.graphs.get(found.id) ?? this.taskFiles(base, manifest);
      this.graphs.set(found.id, files);
      if ((await files).includes(file)) return true;
    }
    return false;
  }

  /** A graph that cannot be read names no Task, and is itself protected. */
  private async taskFiles(base: string, manifest: string): Promise<string[]> {
    try {
      const text = (await treeSource(this.objects, base).read(manifest))?.text ?? '';
      return readManifest(text, new Problems(manifest)).nodes.map(({ file }) => file);
    } catch (error) {
      if (error instanceof RoundfixError) return [];
      throw error;
    }
  }
}
