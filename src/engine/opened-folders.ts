import { join } from 'node:path';
import * as v from 'valibot';
import { knownStateDirs } from '../journal/known-projects.ts';
import { listFolder, readIfExists } from '../system/files.ts';
import type { Invocation } from '../system/invocation.ts';
import { findProject } from './project.ts';

const OPENING = v.object({ folder: v.string(), checkout: v.string(), base: v.string(), tree: v.string() });

/** The record of what `settle --open` handed to a person, and of the checkout that it was opened from. */
export type Opening = v.InferOutput<typeof OPENING>;

export const openingsOf = (stateDir: string): string => join(stateDir, 'settle');

/** A damaged record counts as none, since those of other repositories are read too. */
export function readOpening(record: string): Opening | undefined {
  const read = v.safeParse(v.pipe(v.string(), v.parseJson(), OPENING), readIfExists(record));
  return read.success ? read.output : undefined;
}

/** An opened folder is a repository of its own, but a command typed there means the checkout that opened it. */
export async function fromItsCheckout<Caller extends Invocation>(invocation: Caller): Promise<Caller> {
  const openings = knownStateDirs(invocation.env)
    .map(openingsOf)
    .flatMap((folder) => listFolder(folder).flatMap((name) => readOpening(join(folder, name)) ?? []));
  const here = openings.length > 0 && (await findProject(invocation))?.repository.root;
  const opening = openings.find(({ folder }) => folder === here);
  return opening ? { ...invocation, cwd: opening.checkout } : invocation;
}
