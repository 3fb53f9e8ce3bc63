import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { MANIFEST } from '../../documents/manifest.ts';
import { PRD } from '../../documents/spec-standing.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { fillTemplate, readTemplate } from '../../system/templates.ts';
import { localDate } from '../../system/time.ts';
import { writeAll } from '../../system/write-all.ts';
import type { SpecProblem } from './check/problem.ts';
import { openSpecStore, type SpecStore } from './spec-store.ts';
import { vacantFolder } from './vacant-folder.ts';

export interface NewSpec {
  slug: string;
  folder: string;
  files: string[];
  /** An agent wrote it. */
  drafted: boolean;
  /** What the planner said, with its assumptions. */
  said?: string;
  /** What `spec check` still has to say of a draft. */
  findings: SpecProblem[];
}

/** Starts a Spec from `templates/spec/`. A PRD that is there already is kept. */
export async function scaffoldSpec(invocation: Invocation, slug: string): Promise<NewSpec> {
  const store = await openSpecStore(invocation);
  const folder = newFolder(store, slug);
  const words = slug.replace(/^\d+-/, '').replace(/[-_]+/g, ' ');
  const values = { slug, title: words.charAt(0).toUpperCase() + words.slice(1), date: localDate() };
  const names = [...((await store.source.exists(posix.join(folder, PRD))) ? [] : [PRD]), 'task_01.md', MANIFEST];
  const files = new Map(
    names.map((name) => [posix.join(folder, name), fillTemplate(readTemplate(`spec/${name}`, store.stateDir), values)]),
  );
  writeNewFiles(store, files);
  return { slug, folder, files: [...files.keys()], drafted: false, findings: [] };
}

export function newFolder({ layout }: SpecStore, slug: string): string {
  return vacantFolder(layout, slug, 'Choose another slug; `roundfix spec list --all` shows those in use.');
}

/** Writes all or none, and never over a file of the user's. The manifest goes last, since it makes the Spec. */
export function writeNewFiles({ layout }: SpecStore, files: ReadonlyMap<string, string | Uint8Array>): void {
  const taken = [...files.keys()].find((path) => existsSync(resolve(layout.root, path)));
  if (taken) {
    throw new RoundfixError('preflight', `${taken} is in the way`, {
      hint: 'Move it, then run the same command again.',
    });
  }
  const writes = [...files].map(([path, content]) => ({ path: resolve(layout.root, path), content }));
  writeAll(writes.sort((a, b) => Number(a.path.endsWith(MANIFEST)) - Number(b.path.endsWith(MANIFEST))));
}
