import { currentBranch, isAncestor, renamedTo, worktreeOf } from '../git/branches.ts';
import { resolveCommit } from '../git/commits.ts';
import { fastForward } from '../git/fast-forward.ts';
import { deleteRefs } from '../git/refs.ts';
import { readRunState } from '../journal/run-state.ts';
import { oneLine, shellQuote } from '../system/text.ts';
import { listPins, runBranch } from './kept-work.ts';
import type { Project } from './project.ts';
import { ownerOf } from './rival-keys.ts';
import type { Run } from './run.ts';

type Integration = { kind: 'done' } | { kind: 'pending'; why: string; command: string };

/** What the Run's branch is called now. Someone may have renamed it since the Run began. */
export async function followBranch({ project: { repository } }: Run, branch: string): Promise<string> {
  if (await resolveCommit(repository.objects, `refs/heads/${branch}`)) return branch;
  return (await renamedTo(repository, branch)) ?? branch;
}

/**
 * Fast-forwards `branch` to what the Run has landed. If anything of the user's is in the way, nothing changes.
 * `isStale` says that what the work was judged by has been edited since, so that only a rerun is to be advised.
 */
export async function integrate(run: Run, branch: string, isStale = false): Promise<Integration> {
  const { repository } = run.project;
  const { base, tip, branch: waiting } = run.landing;
  if (tip === base || waiting === undefined) return { kind: 'done' };

  const pending = async (why: string, merge?: string): Promise<Integration> => {
    const isThere = (await currentBranch(repository)) === branch || !(merge || run.setup.inCheckout);
    const first = isThere ? '' : `git switch ${shellQuote(branch)} && `;
    return { kind: 'pending', why, command: first + (merge ?? rerunCommand(run)) };
  };
  const head = (await resolveCommit(repository.objects, `refs/heads/${branch}`)) ?? base;
  if (head !== base && !((await isAncestor(repository, base, head)) && (await isAncestor(repository, head, tip)))) {
    // `git merge` would make a tree that no check has seen.
    return pending(`${branch} has moved since the Run began, and a rerun judges the kept work on top of it`);
  }
  const moved = await fastForward(repository, branch, tip);
  if (moved.kind === 'refused') {
    return pending(oneLine(moved.message), moved.isInTheWay && !isStale ? `git merge --ff-only ${waiting}` : undefined);
  }
  run.record({ type: 'integrated', branch, commit: tip });
  return { kind: 'done' };
}

/** What was typed, less the flags that would set the kept work aside or leave the terminal. */
function rerunCommand({ setup }: Run): string {
  const typed = setup.invocation.command?.args ?? [setup.kind];
  const words = typed.filter((word) => !/^--(fresh|detach|no-detach)(=|$)/.test(word));
  return ['roundfix', ...words].map(shellQuote).join(' ');
}

/** Lets go of the items' kept work, now that it is safe elsewhere: on a branch, pushed, or in a held patch. */
export async function releaseWork(run: Run, keys: Iterable<string>): Promise<void> {
  const released = new Set(keys);
  await dropPins(run.project, run.setup.scope, (key) => released.has(key));
  for (const key of released) run.kept.ignore(key);
}

/** The same for all that the scope keeps, from this Run or an earlier one, under keys that start with `prefix`. */
export async function releaseAllWork(run: Run, prefix = ''): Promise<void> {
  const isMeant = (key: string): boolean => key.startsWith(prefix);
  await dropPins(run.project, run.setup.scope, isMeant);
  for (const key of run.kept.items.filter(isMeant)) run.kept.ignore(key);
}

/** Removes the items' pins, and each Run Branch that then holds nothing that is still kept. */
export async function dropPins(
  { repository, stateDir }: Project,
  scope: string,
  isMeant: (key: string) => boolean,
): Promise<void> {
  const pins = await listPins(repository, scope);
  const isReleased = (item: string): boolean => isMeant(item) || isMeant(ownerOf(item));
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
