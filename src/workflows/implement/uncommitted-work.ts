import { PROJECT_CONFIG } from '../../config/load.ts';
import { holdsOnlyDocuments } from '../../engine/repository-check.ts';
import { uncommittedPaths } from '../../git/uncommitted.ts';
import { RoundfixError } from '../../system/errors.ts';
import { someOf } from '../../system/text.ts';
import { isAtOrUnder } from '../../system/tree-paths.ts';
import { inferCheckOnDisk } from '../../toolchains/infer-check.ts';
import type { ImplementPlan } from './plan.ts';

export const COMMIT_THE_PROJECT = 'Commit it first: `git add -A && git commit`.';

/**
 * Agents and checks see only what is committed. Returns a note on what they will miss, and refuses a Run that would
 * miss the whole project.
 */
export async function unseenWork({
  project,
  location,
  destination,
  start,
}: ImplementPlan): Promise<string | undefined> {
  if (!destination.inCheckout) return undefined;
  const { repository } = project;
  const isSeen = (path: string): boolean =>
    path === PROJECT_CONFIG ||
    isAtOrUnder(location.folder, path) ||
    start.uncommitted.some((committed) => committed === path || (path.endsWith('/') && committed.startsWith(path)));
  const unseen = (await uncommittedPaths(repository, 'normal')).filter((path) => !isSeen(path));
  if (unseen.length === 0) return undefined;

  if (
    (await holdsOnlyDocuments(repository, start.commit, location.folder)) &&
    (await inferCheckOnDisk(repository.root))
  ) {
    const message = `the project is not committed (${someOf(unseen)}), so no agent or check would see it`;
    throw new RoundfixError('preflight', message, { hint: COMMIT_THE_PROJECT });
  }
  return `note: agents and checks will not see your uncommitted changes to ${someOf(unseen)}`;
}
