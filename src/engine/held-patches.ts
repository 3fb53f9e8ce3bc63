import { constants, copyFileSync, existsSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import * as v from 'valibot';
import { exportLargeFiles } from '../git/lfs.ts';
import { savePatch } from '../git/patch.ts';
import { diffRawTrees, fromRaw, toRaw } from '../git/trees.ts';
import { readLines } from '../journal/reader.ts';
import { sha256OfFile } from '../system/digest.ts';
import { RoundfixError } from '../system/errors.ts';
import { ifExists, listFolder, readIfExists, writeAtomic } from '../system/files.ts';
import { createStateDir, type Project } from './project.ts';

const SCHEMA = 'roundfix/held-patch/v1';
const RECORDS = 'patches';
const NAME = /^(repair|rejected)-\d+$/;

const Entry = v.object({ mode: v.string(), id: v.string() });
const PatchRecord = v.object({
  schema: v.literal(SCHEMA),
  state: v.picklist(['held', 'applied', 'rejected']),
  time: v.string(),
  run: v.string(),
  /** The checkout that it is for, relative to the main one: linked worktrees share one `.roundfix`. */
  checkout: v.string(),
  /** What it is for, such as the check that it mends. */
  subject: v.string(),
  /** A rejected proposal has none. */
  label: v.nullable(v.string()),
  why: v.string(),
  /** Its agent's own summary and caveats. */
  said: v.optional(v.string()),
  sha256: v.string(),
  /** Every path that it touches, and what was there when it was judged. `raw` spells one that is not UTF-8. */
  files: v.array(v.object({ path: v.string(), raw: v.optional(v.string()), before: v.nullable(Entry) })),
});

export type HeldPatch = v.InferOutput<typeof PatchRecord> & { name: string; path: string };

export interface Holding {
  /** The commit or tree that the change was made to, and the judged tree. */
  base: string;
  tree: string;
  run: string;
  subject: string;
  /** Without one it is a rejected proposal: kept for reading, and never applied. */
  label?: string;
  why: string;
  said?: string;
}

const recordPath = (stateDir: string, name: string): string => join(stateDir, RECORDS, `${name}.json`);
const patchPath = (stateDir: string, name: string): string => join(stateDir, `${name}.patch`);
export const largeFilesOf = (stateDir: string, name: string): string => join(stateDir, RECORDS, `${name}.lfs`);

/** Writes `.roundfix/repair-<timestamp>.patch`, for `roundfix repair --apply` to apply in the project's checkout. */
export async function holdPatch({ repository, stateDir }: Project, holding: Holding): Promise<HeldPatch> {
  const { base, tree, run, subject, label = null, why, said } = holding;
  const changes = await diffRawTrees(repository.objects, base, tree);
  const nameAt = (time: number): string => `${label ? 'repair' : 'rejected'}-${time}`;
  let time = Date.now();
  while (existsSync(patchPath(stateDir, nameAt(time)))) time++;
  createStateDir(stateDir);
  await exportLargeFiles(repository, changes, largeFilesOf(stateDir, nameAt(time)));
  const sha256 = await savePatch(repository, base, tree, patchPath(stateDir, nameAt(time)));
  const patch: HeldPatch = {
    schema: SCHEMA,
    name: nameAt(time),
    path: patchPath(stateDir, nameAt(time)),
    state: label ? 'held' : 'rejected',
    time: new Date(time).toISOString(),
    run,
    checkout: relative(dirname(stateDir), repository.root),
    subject,
    label,
    why,
    said,
    sha256,
    files: changes.map(({ path: raw, before }) => {
      const path = fromRaw(raw);
      return { path, raw: toRaw(path) === raw ? undefined : raw, before: before ?? null };
    }),
  };
  saveRecord(stateDir, patch);
  return patch;
}

export function saveRecord(stateDir: string, { name, path: _, ...record }: HeldPatch): void {
  writeAtomic(recordPath(stateDir, name), `${JSON.stringify(record, null, 2)}\n`);
}

/** The patches for one checkout, or for any, newest first. */
export function listPatches(stateDir: string, checkout: string | undefined, note: (text: string) => void): HeldPatch[] {
  const names = listFolder(stateDir).flatMap((file) => (file.endsWith('.patch') ? basename(file, '.patch') : []));
  const patches = names.flatMap((name) => {
    if (!NAME.test(name)) return [];
    const record = parseRecord(readIfExists(recordPath(stateDir, name)) ?? '');
    if (!record) note(`warning: ${name}.patch is left out: ${recordPath(stateDir, name)} is missing or damaged`);
    return record ? { ...record, name, path: patchPath(stateDir, name) } : [];
  });
  const here = checkout && relative(dirname(stateDir), checkout);
  return patches
    .filter((patch) => here === undefined || patch.checkout === here)
    .sort((a, b) => b.time.localeCompare(a.time));
}

function parseRecord(text: string): v.InferOutput<typeof PatchRecord> | undefined {
  try {
    return v.parse(PatchRecord, JSON.parse(text.replace(/^\uFEFF/, '')));
  } catch {
    return undefined;
  }
}

/** The patch without the encoded bytes of its binary files, which nobody reads and which may not fit in memory. */
export function readablePatch({ path }: HeldPatch): string {
  let [text, inBinary] = ['', false];
  for (const { text: line } of readLines(path)) {
    if (inBinary && !line.startsWith('diff --git ')) continue;
    inBinary = line === 'GIT binary patch';
    text += `${line}\n`;
  }
  return text;
}

/** Copies the patch to `copy`, where nobody else will change it, and refuses it unless it is what was judged. */
export async function copyPatch(patch: HeldPatch, copy: string): Promise<void> {
  ifExists(() => copyFileSync(patch.path, copy, constants.COPYFILE_FICLONE));
  if (existsSync(copy) && (await sha256OfFile(copy)) === patch.sha256) return;
  throw new RoundfixError('failed', 'this patch is no longer the one that was judged', {
    file: patch.path,
    hint: 'Run `roundfix repair` again, or apply it on your own judgement with `git apply`.',
  });
}

export function filesOfPatch(stateDir: string, { name, path }: HeldPatch): string[] {
  return [path, recordPath(stateDir, name), largeFilesOf(stateDir, name)];
}

export function removePatch(stateDir: string, patch: HeldPatch): void {
  for (const file of filesOfPatch(stateDir, patch)) rmSync(file, { recursive: true, force: true });
}
