import { findSpec } from '../../../documents/spec-location.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { shellQuote } from '../../../system/text.ts';
import { whileSpecIsIdle } from '../spec-lock.ts';
import { openSpecStore } from '../spec-store.ts';
import type { QaOverride } from './closure.ts';
import { applyMove, type Move, resumeMove } from './move.ts';
import { planArchive, planUnarchive } from './plan.ts';

export interface ArchiveRequest {
  name: string;
  undo: boolean;
  dryRun: boolean;
  override?: QaOverride;
}

/** Moves a Spec to the archive or back, finishing first any move of it that was cut short. */
export async function archiveSpec(invocation: Invocation, request: ArchiveRequest): Promise<Move> {
  const { undo, dryRun, override } = request;
  const store = await openSpecStore(invocation);
  const { layout } = store;
  const location = findSpec(layout, request.name, invocation.cwd);
  const { slug, folder, archived } = location;
  return whileSpecIsIdle(store, slug, async () => {
    const resumed = dryRun ? undefined : resumeMove(layout.root, folder);
    if (archived !== undo) {
      if (resumed) return resumed;
      const where = archived ? `is already archived, in ${folder}` : `is not archived: ${folder} exists`;
      throw new RoundfixError('preflight', `Spec "${slug}" ${where}`, {
        hint: `\`roundfix archive ${archived ? '--undo ' : ''}${shellQuote(slug)}\` moves it the other way.`,
      });
    }
    const move = await (undo ? planUnarchive(store, location) : planArchive(store, location, override));
    invocation.signal.throwIfAborted();
    if (!dryRun) applyMove(layout.root, move);
    return move;
  });
}
