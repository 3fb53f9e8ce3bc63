import { currentBranch, isAncestor, worktreeOf } from '../git/branches.ts';
import { resolveCommit } from '../git/commits.ts';
import { fastForward } from '../git/fast-forward.ts';
import { deleteRefs } from '../git/refs.ts';
import { readRunState } from '../journal/run-state.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import { listPins, runBranch } from './kept-work.ts';
import type { Project } from './project.ts';
import { ownerOf } from './rival-keys.ts';
import type { Run } from './run.ts';

export type Integration = { kind: 'done' } | { kind: 'pending'; why: string; command: string };

/** Fast-forwards `branch` to what the Run has landed. If anything of the user's is in the way, nothing changes. */
export async function integrate(run: Run, branch: string): Promise<Integration> {
  const { repository } = run.project;
  const { base, tip, branch: waiting } = run.landing;
  if (tip === base || waiting === undefined) return { kind: 'done' };

  const pending = async (why: string, flag: string): Promise<Integration> => {
    const first = (await currentBranch(repository)) === branch ? '' : `git switch ${shellQuote(branch)} && `;
    return { kind: 'pending', why, command: `${first}git merge ${flag} ${waiting}` };
  };
  const head = (await resolveCommit(repository.objects, `refs/heads/${branch}`)) ?? base;
  if (head !== base && !((await isAncestor(repository, base, head)) && (await isAncestor(repository, head, tip)))) {
    return pending(`${branch} has moved since the Run began`, '--no-edit');
  }
  const moved = await fastForward(repository, branch, tip);
  if (moved.kind === 'refused') return pending(oneLine(moved.message), '--ff-only');
  run.record({ type: 'integrated', branch, commit: tip });
  return { kind: 'done' };
}

/** Lets go of the items' kept work, now that it is safe elsewhere: on a branch, pushed, or in a held patch. */
export async function releaseWork(run: Run, keys: Iterable<string>): Promise<void> {
  const released = new Set(keys);
  await dropPins(run.project, run.setup.scope, released);
  for (const key of released) run.kept.ignore(key);
}

/** Removes the items' pins, and each Run Branch that then holds nothing that is still kept. */
export async function dropPins(
  { repository, stateDir }: Project,
  scope: string,
  keys: ReadonlySet<string>,
): Promise<void> {
  const pins = await listPins(repository, scope);
  const isReleased = (item: string): boolean => keys.has(item) || keys.has(ownerOf(item));
  const stillKept = new Set(pins.map(({ item }) => item).filter((item) => !isReleased(item)));
  const isSpent = (runId: string): boolean =>
    stillKept.size === 0 ||
    ![...readRunState(stateDir, runId).items].some(
      ([key, { verdicts }]) => stillKept.has(key) && verdicts.at(-1)?.label,
    );
  const dropped = pins.filter(({ item }) => isReleased(item));
  const spent = [...new Set(dropped.map(({ run }) => run))].filter(isSpent).map(runBranch);
  const free = await Promise.all(
    spent.map(async (branch) => ((await worktreeOf(repository, branch)) ? [] : `refs/heads/${branch}`)),
  );
  const refs = [...free.flat(), ...dropped.map(({ ref }) => ref)];
  await deleteRefs(repository, refs);
}
