import { CHECKED_WITH } from '../../engine/committer.ts';
import { changeId, isRebaseOf } from '../../git/change-id.ts';
import { type Commit, trailerOf } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';

export type TrailerState =
  /** Its tree is the one that was judged. */
  | 'intact'
  /** It makes the change that was judged, to another tree. */
  | 'rebased'
  | 'altered'
  /** It carries no verdict. */
  | 'unjudged';

/** Holds a commit against its own trailers. The judged tree itself is not needed, as a fresh clone may lack it. */
export async function checkTrailers(repository: Repository, { tree, parents, message }: Commit): Promise<TrailerState> {
  if (trailerOf(message, 'Roundfix-Verdict') === undefined) return 'unjudged';
  if (trailerOf(message, 'Roundfix-Tree') === tree) return 'intact';
  const judged = trailerOf(message, 'Roundfix-Change');
  return judged && isRebaseOf(judged, await changeId(repository, parents[0], tree)) ? 'rebased' : 'altered';
}

/**
 * For a commit that landed in a batch, the one among `commits` whose tree got the repository check in its stead,
 * or null where that is not among them.
 */
export function checkedWith({ message }: Commit, commits: readonly Commit[]): Commit | null | undefined {
  const tree = trailerOf(message, CHECKED_WITH);
  if (tree === undefined) return undefined;
  return commits.find((other) => trailerOf(other.message, 'Roundfix-Tree') === tree) ?? null;
}
