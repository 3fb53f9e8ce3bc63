import { realpathSync } from 'node:fs';
import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { diskSource, type FileSource } from '../../documents/file-source.ts';
import { type SpecLayout, specLayoutOf } from '../../documents/spec-location.ts';
import { findProject, openProject, type Project } from '../../engine/project.ts';
import type { Repository } from '../../git/repository.ts';
import type { Invocation } from '../../system/invocation.ts';

/** The Specs of one checkout, or of one tree. Reading them needs no repository. */
export interface SpecStore {
  layout: SpecLayout;
  source: FileSource;
  config: Config;
  repository?: Repository;
  stateDir?: string;
  /** The tree that `source` reads, where that is not the checkout. */
  tree?: string;
}

export async function openSpecStore(invocation: Invocation): Promise<SpecStore> {
  const project = await findProject(invocation);
  return { ...checkoutAt(project?.repository.root ?? realpathSync(invocation.cwd), invocation), ...project };
}

/** The same, for work that needs a repository. */
export async function openProjectSpecStore(invocation: Invocation): Promise<SpecStore & Project> {
  const project = await openProject(invocation);
  return { ...checkoutAt(project.repository.root, invocation), ...project };
}

function checkoutAt(root: string, invocation: Invocation): SpecStore {
  const config = loadConfig(root, invocation);
  return { layout: specLayoutOf(root, config.specs.root), source: diskSource(root), config };
}
