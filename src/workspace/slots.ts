import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { digest } from '../system/digest.ts';
import { listFolder, readIfExists, writeAtomic } from '../system/files.ts';
import { claimLock } from '../system/lock.ts';
import { reap } from '../system/reap.ts';

/** A leased folder that holds one workspace and, beside it, what Roundfix knows about it. */
export interface Slot {
  folder: string;
  /** The workspace itself. It has the project's name, which some tools and tests read. */
  tree: string;
  release(): void;
}

/** Where all the workspaces of the project at `root` are. */
export function poolFolder(location: string, root: string): string {
  return join(location, `${basename(root).replace(/[^\w.-]+/g, '-')}-${digest(root, 8)}`);
}

export const lockOf = (folder: string): string => `${folder}.lock`;

/** What a snapshot must know of a workspace's last checkout. */
export interface Contents {
  tree: string;
  supplied: string[];
  /** The commit under the tree, and what was written to the slot's `filling` file. Older markers have neither. */
  base?: string;
  filling?: string;
}

/** Marks a slot that holds the only copy of some of a Run's work. */
interface Unsaved {
  run: string;
  contents?: Contents;
}

export function readUnsaved(folder: string): Unsaved | undefined {
  try {
    return JSON.parse(readIfExists(join(folder, 'unsaved.json')) ?? 'null') ?? undefined;
  } catch {
    return undefined;
  }
}

export function writeUnsaved(folder: string, unsaved: Unsaved | undefined): void {
  if (unsaved) writeAtomic(join(folder, 'unsaved.json'), JSON.stringify(unsaved));
  else rmSync(join(folder, 'unsaved.json'), { force: true });
}

/** Takes the slot at `folder`, unless a live process has it. */
export async function claimSlot(folder: string, root: string): Promise<Slot | undefined> {
  // It will hold copies of files such as `.env`, out of whatever folder guarded them.
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const claim = claimLock(lockOf(folder), 'workspace');
  if (claim.kind === 'busy') return undefined;
  // What a dead owner started may still be writing here.
  if (claim.previous) await reap({ tag: `${claim.previous.token}.` });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of listFolder(folder)) if (name.endsWith('.lock')) rmSync(join(folder, name), { force: true });
  return { folder, tree: join(realpathSync(folder), 'tree', basename(root) || 'root'), release: claim.release };
}

/** Takes the first of `<pool>/<kind>-1`, `-2` and so on that is free and holds no unsaved work. */
export async function claimFreeSlot(pool: string, kind: string, root: string): Promise<Slot> {
  for (let number = 1; ; number++) {
    const slot = await claimIdleSlot(join(pool, `${kind}-${number}`), root);
    if (slot) return slot;
  }
}

export async function claimIdleSlot(folder: string, root: string): Promise<Slot | undefined> {
  // Even a moment's hold on unsaved work could make its rescue pass it by.
  const slot = readUnsaved(folder) ? undefined : await claimSlot(folder, root);
  if (!slot || !readUnsaved(folder)) return slot;
  slot.release();
  return undefined;
}

/** The name of the slot that holds the workspace at `tree`, such as `agent-1`. */
export const slotNameOf = (tree: string): string => basename(join(tree, '..', '..'));

export interface SlotNumber {
  value: number;
  release(): void;
}

/** A small number that no other live workspace has, in any project. It is `preferred` if that is free. */
export function claimSlotNumber(location: string, preferred: number): SlotNumber {
  for (let next = 0; ; next++) {
    const value = next || preferred;
    const claim = claimLock(join(location, '.numbers', `${value}.lock`), 'slot number');
    if (claim.kind === 'owned') return { value, release: claim.release };
  }
}
