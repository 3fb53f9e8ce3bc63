import { listPins, type Pin, runBranch } from '../../../engine/kept-work.ts';
import { listRefs } from '../../../git/refs.ts';
import { isRunId } from '../../../journal/run-folder.ts';
import { type KeptFolder, listKeptFolders } from '../../../workspace/storage.ts';
import type { Site } from './sites.ts';

/** What one Run has left outside its own folder, any of which may be the only copy of some work. */
export interface Residue {
  /** The commit of its Run Branch. */
  head?: string;
  pins: Pin[];
  unsaved: KeptFolder[];
}

const BRANCHES = `refs/heads/${runBranch('')}`;

/** By Run id, for the Runs that have left anything. */
export async function findResidue({ root, repository }: Site, location: string): Promise<Map<string, Residue>> {
  const found = new Map<string, Residue>();
  const of = (runId: string): Residue => {
    const residue = found.get(runId) ?? { pins: [], unsaved: [] };
    found.set(runId, residue);
    return residue;
  };
  if (repository) {
    for (const [ref, head] of await listRefs(repository, `${BRANCHES}*`)) of(ref.slice(BRANCHES.length)).head = head;
    for (const pin of await listPins(repository)) of(pin.run).pins.push(pin);
  }
  for (const kept of listKeptFolders(location, root)) {
    if (kept.run && isRunId(kept.run)) of(kept.run).unsaved.push(kept);
  }
  return found;
}
