import { needsLook, weakest } from '../../gate/verdict.ts';
import { isSpecScope, workId } from '../../journal/work-id.ts';
import { shellQuote } from '../../system/text.ts';
import type { Digest, ItemDigest } from './digest.ts';
import { fromFailure, fromRuns, jobOf, type StatusItem, wasInterrupted } from './item.ts';
import { taskItems } from './spec-items.ts';

type Standing = Partial<StatusItem> & Pick<StatusItem, 'state' | 'next'>;

/** Their result is all in the report that they printed. */
export const ONLY_REPORT = ['verify', 'fetch'];
const FINISHED = ['Clean', 'Held', 'Fetched', 'ReviewSkipped'];

/** What the journals alone say is waiting. Each scope is one line of work, told by its Runs in order. */
export function itemsOf(digests: readonly Digest[]): StatusItem[] {
  const scopes = new Map<string, Digest[]>();
  for (const digest of digests) {
    const { scope, branch, formerBranch } = digest;
    const earlier = scopes.get(scope) ?? [];
    // What earlier Runs did on a branch goes with it to its new name.
    const runs = formerBranch
      ? earlier.map((run) => (run.branch === formerBranch ? { ...run, branch } : run))
      : earlier;
    runs.push(digest);
    scopes.set(scope, runs);
  }
  return [...scopes].flatMap(([scope, runs]) => {
    const run = runs.at(-1) as Digest;
    if (run.ended && ONLY_REPORT.includes(run.kind)) return [];
    const id = workId(scope);
    const landed = landedBy(runs, run.branch);
    const spec = isSpecScope(scope) ? taskItems(runs) : undefined;
    const standing = spec ? standingOfSpec(id, runs, landed, spec) : (unfinished(id, runs) ?? finished(runs, landed));
    const pullRequest = runs.findLast((each) => each.pullRequest)?.pullRequest;
    const own = standing ? [{ id, title: titleOf(runs), pullRequest, ...fromRuns(runs, run), ...standing }] : [];
    return [...(spec?.items ?? []), ...own];
  });
}

function titleOf(runs: readonly Digest[]): string {
  const { kind, target, scope } = runs.at(-1) as Digest;
  return jobOf(runs)?.title ?? `${isSpecScope(scope) ? 'Spec' : kind} ${target.replace(/^(spec|branch|check):/, '')}`;
}

function landedBy(runs: readonly Digest[], branch: string | undefined): ItemDigest[] {
  return runs.flatMap((run) => (run.branch === branch ? run.items.filter(({ commit }) => commit) : []));
}

/** The Spec as a whole is listed only for what its Tasks do not already say. */
function standingOfSpec(
  id: string,
  runs: readonly Digest[],
  landed: readonly ItemDigest[],
  { items, pending }: ReturnType<typeof taskItems>,
): Standing | undefined {
  const run = runs.at(-1) as Digest;
  const isToldByTasks = run.ended
    ? run.ended.outcome === 'Unresolved' && items.length > 0
    : items.some(({ state }) => state === 'running');
  const tasks = run.items.filter(({ status }) => status !== 'failed');
  const trouble = isToldByTasks ? undefined : unfinished(id, [...runs.slice(0, -1), { ...run, items: tasks }]);
  if (trouble) return trouble;
  const done = run.ended && finished(runs, landed);
  if (items.length > 0) return done?.state === 'look' ? done : undefined;
  if (pending.length === 0) return done;
  const why = [`${pending.length} Task(s) are still to do`, done?.why].filter(Boolean).join('; ');
  return { ...done, state: 'interrupted', why, next: `roundfix answer ${id}`, work: pending.map((key) => ({ key })) };
}

function unfinished(id: string, runs: readonly Digest[]): Standing | undefined {
  const run = runs.at(-1) as Digest;
  const { ended, items } = run;
  const open = items.filter(({ status }) => status === undefined);
  if (!ended) return { state: 'running', latest: run.latest?.[''], next: `roundfix attach ${run.id}`, work: open };
  if (wasInterrupted(run)) {
    const said = open.at(-1)?.said;
    const why = ended.abandoned ? 'its process was killed, or the machine went down' : ended.reason;
    return { state: 'interrupted', why, said, next: `roundfix answer ${id}`, work: open };
  }
  if (FINISHED.includes(ended.outcome)) return undefined;

  const landed = landedBy(run.job ? runs : [run], run.branch);
  const last = items.findLast(({ status }) => status === 'failed');
  const commits = landed.flatMap(({ commit }) => commit ?? []);
  if (last?.reason === 'blocked') return fromFailure(id, last);
  if (last) return { ...fromFailure(id, last), commits };
  const why = [ended.reason ?? ended.outcome, ended.next].filter(Boolean).join('\n');
  const shown = { why, ...accountOf(landed), changes: ended.changes, commits, work: open };
  if (ended.outcome === 'IntegrationPending')
    return { ...shown, why: ended.reason, state: 'look', next: ended.next ?? `roundfix reconcile ${run.id}` };
  if (ended.outcome === 'CleanUnverified') return { ...shown, state: 'look', next: `roundfix runs show ${run.id}` };
  // Where the Run broke down or was refused, there is nothing to tell an agent: it is tried again.
  const next = ended.outcome === 'Failed' || run.job ? `roundfix answer ${id}` : `roundfix runs show ${run.id}`;
  return { ...shown, state: 'failed', next };
}

/** Commits on a branch of the user's. Those for a pull request have been pushed, and are read there. */
function finished(runs: readonly Digest[], landed: readonly ItemDigest[]): Standing | undefined {
  const { branch, target, ended, job } = runs.at(-1) as Digest;
  if (branch === undefined || landed.length === 0 || target.startsWith('pr:')) return undefined;
  // What was said of a job's work still holds once that is carried over to a new branch.
  const told = job ? runs.flatMap(({ items }) => items.filter(({ commit }) => commit)) : landed;
  const account = { ...accountOf(landed), said: accountOf(told).said };
  const commits = landed.flatMap(({ commit }) => commit ?? []);
  const isOneRun = landedBy(runs.slice(-1), branch).length === landed.length;
  const shown = { ...account, commits, changes: isOneRun ? ended?.changes : undefined, work: landed.slice(-1) };
  const doubts = landed.filter(({ label }) => needsLook(label));
  if (doubts.length === 0) return { ...shown, state: 'ready', next: `git merge ${shellQuote(branch)}` };
  const why = doubts.map((item) => (landed.length > 1 ? `${item.title}: ${item.why}` : item.why)).join('\n');
  return {
    ...shown,
    state: 'look',
    why,
    next: `git show ${doubts.map(({ commit }) => commit?.slice(0, 12)).join(' ')}`,
  };
}

function accountOf(landed: readonly ItemDigest[]): Pick<StatusItem, 'label' | 'said'> {
  const words = landed.flatMap(({ said }) => said?.split('\n\n') ?? []);
  return { label: weakest(landed)?.label, said: [...new Set(words)].join('\n\n') || undefined };
}
