import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import {
  currentBranch,
  isAncestor,
  isBranchName,
  isDefaultBranch,
  switchToNewBranch,
  worktreeOf,
} from '../git/branches.ts';
import { restorePaths } from '../git/checkout/paths.ts';
import { resolveCommit, writeSnapshot } from '../git/commits.ts';
import { updateRefs } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { diffTrees, treeOf } from '../git/trees.ts';
import { RoundfixError } from '../system/errors.ts';
import { shellQuote } from '../system/text.ts';
import { commitUnjudged } from './committer.ts';
import { branchName, ticketIn } from './naming.ts';
import type { Run } from './run.ts';

/** The branch that a Run's commits go to. */
export interface Destination {
  branch: string;
  /** The commit that the work starts from; none in a repository that has no commits yet. */
  head: string | undefined;
  /** Whether the checkout is on that branch, or will be. Otherwise it is left alone. */
  inCheckout: boolean;
  /** The branch is still to be made. */
  isNew: boolean;
}

const UNFINISHED = {
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
};

/** The branch that was named, else the current one; but work never goes to the default branch unasked. */
export async function chooseDestination(
  repository: Repository,
  config: Config,
  slug: string,
  named?: string,
): Promise<Destination> {
  const [current, head] = await Promise.all([currentBranch(repository), resolveCommit(repository.objects, 'HEAD')]);
  if (named !== undefined && named !== current) return namedBranch(repository, named, head);

  await refuseUnfinishedOperation(repository);
  if (current !== undefined && (named !== undefined || !(await isDefaultBranch(repository, current)))) {
    return { branch: current, head, inCheckout: true, isNew: false };
  }
  const branch = branchName(config.commit.branch, { slug, ticket: ticketIn(slug, current) });
  const [folder] = branch.split('/');
  if (folder !== branch && (await resolveCommit(repository.objects, `refs/heads/${folder}`))) {
    throw new RoundfixError('preflight', `git cannot make the branch ${branch} while there is one named ${folder}`, {
      hint: 'Switch to a branch of your own first, or name one with --branch.',
    });
  }
  const existing = await resolveCommit(repository.objects, `refs/heads/${branch}`);
  if (
    existing &&
    !(head && (await isAncestor(repository, existing, head)) && !(await worktreeOf(repository, branch)))
  ) {
    throw new RoundfixError('preflight', `branch ${branch} already exists, with work that is not in this checkout`, {
      hint: `Continue there with \`git switch ${branch}\`, or give \`implement\` --branch ${branch} to land there from here.`,
    });
  }
  return { branch, head, inCheckout: true, isNew: true };
}

async function namedBranch(repository: Repository, branch: string, head: string | undefined): Promise<Destination> {
  if (!(await isBranchName(repository, branch))) {
    throw new RoundfixError('usage', `"${branch}" is not a valid branch name`, {
      hint: 'Pass one such as --branch feat/search.',
    });
  }
  const worktree = await worktreeOf(repository, branch);
  if (worktree) {
    throw new RoundfixError('preflight', `branch ${branch} is checked out in ${worktree}`, {
      hint: `Run the command there (\`cd ${shellQuote(worktree)}\`), or name another branch.`,
    });
  }
  const existing = await resolveCommit(repository.objects, `refs/heads/${branch}`);
  return { branch, head: existing ?? head, inCheckout: false, isNew: existing === undefined };
}

async function refuseUnfinishedOperation({ gitDir, objects }: Repository): Promise<void> {
  const markers = Object.entries(UNFINISHED);
  // A ref need not be a file: a reftable holds them all.
  const found = await Promise.all(
    markers.map(([marker]) => existsSync(join(gitDir, marker)) || (marker.endsWith('_HEAD') && objects.find(marker))),
  );
  const [, operation] = markers.find((_, index) => found[index]) ?? [];
  if (operation === undefined) return;
  throw new RoundfixError('preflight', `a ${operation} is in progress in this checkout`, {
    hint: `Finish it with \`git ${operation} --continue\`, or give it up with \`git ${operation} --abort\`.`,
  });
}

/** The destination with the Spec as the user has it now. Working it out changes nothing that they can see. */
export interface StartingPoint {
  /** The destination's head, or a stand-in for the commit that will add the Spec to it. */
  commit: string;
  /** What is still to be committed. */
  uncommitted: string[];
  /** The subject of that commit, and the note that tells of it. */
  subject?: string;
  note?: string;
}

/** `tree` is the head's, with the documents that are to be committed first. */
export async function startingPointAt(
  { objects }: Repository,
  head: string | undefined,
  tree: string,
): Promise<StartingPoint> {
  const uncommitted = (await diffTrees(objects, head, tree)).map(({ path }) => path);
  if (head && uncommitted.length === 0) return { commit: head, uncommitted };
  return {
    commit: await writeSnapshot(objects, tree, head ? [head] : [], 'Documents, before they are committed'),
    uncommitted,
  };
}

/** Makes the branch, and commits the starting point's documents. Returns the branch's head. */
export async function enterDestination(run: Run, destination: Destination, start: StartingPoint): Promise<string> {
  const { repository } = run.project;
  const { branch, head, inCheckout, isNew } = destination;
  const { subject = 'docs: add documents' } = start;
  let commit = start.commit;
  if (commit !== head) commit = await commitUnjudged(run, head, await treeOf(repository.objects, commit), { subject });
  await assertUnmoved(repository, destination);
  if (isNew && inCheckout) await switchToNewBranch(repository, branch);
  if (inCheckout) await restorePaths(repository, commit, start.uncommitted, 'staged');
  if (isNew || commit !== head) await updateRefs(repository, new Map([[`refs/heads/${branch}`, commit]]));

  if (isNew) run.note(inCheckout ? `created and switched to branch ${branch}` : `created branch ${branch}`);
  if (commit !== head && start.note) run.note(start.note);
  return commit;
}

/** The checks on entry can take long enough for someone to commit, or to switch branches. */
async function assertUnmoved(repository: Repository, { branch, head, inCheckout, isNew }: Destination): Promise<void> {
  const expected = inCheckout || !isNew ? head : undefined;
  if ((await resolveCommit(repository.objects, inCheckout ? 'HEAD' : `refs/heads/${branch}`)) === expected) return;
  throw new RoundfixError('preflight', `${inCheckout ? 'HEAD' : branch} moved while the Run was starting`, {
    hint: 'Run the same command again.',
  });
}
