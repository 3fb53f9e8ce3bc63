import { type Diffstat, diffstat } from '../../git/diffstat.ts';
import { git } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { shellQuote, someOf } from '../../system/text.ts';
import type { StatusCache } from './cache.ts';
import { hasFinished, jobOf, type StatusItem } from './item.ts';

interface Branches {
  /** By full ref. */
  tips: Map<string, string>;
  current?: string;
  /** The default branch's likely names. */
  trunks: string[];
}

const REMOTE = 'refs/remotes/origin/';

/** `items` less those whose commits are merged or whose branch is gone, and with what only git knows of the rest. */
export async function stillWaiting(
  repository: Repository,
  items: readonly StatusItem[],
  cache: StatusCache,
): Promise<StatusItem[]> {
  if (!items.some(livesOnBranch)) return [...items];
  const branches = await readBranches(repository);
  const unmergedIn = new Map<string, Promise<Set<string>>>();
  const tipOf = ({ branch }: StatusItem): string | undefined => branches.tips.get(`refs/heads/${branch}`);
  const live = items
    .filter((item) => !livesOnBranch(item) || tipOf(item))
    .map((item) => (isOpenReview(item) ? { ...item, commits: [tipOf(item) ?? ''] } : item));
  const asked = live.flatMap((item) => (item.commits?.length ? [...item.commits, tipOf(item) ?? ''] : []));

  const waiting: StatusItem[] = [];
  for (const item of live) {
    const { commits = [], branch = '' } = item;
    const tip = tipOf(item);
    if (!tip || !livesOnBranch(item) || commits.length === 0) {
      waiting.push(item);
      continue;
    }
    // Commits that went straight onto the default branch have nowhere to be merged.
    if (item.state === 'ready' && branches.trunks.includes(branch)) continue;
    const targets = targetsOf(item, branches);
    const key = targets.join(' ');
    if (!unmergedIn.has(key)) unmergedIn.set(key, listUnmerged(repository, asked, targets));
    const unmerged = await unmergedIn.get(key);
    const left = commits.filter((commit) => unmerged?.has(commit));
    if (left.length === 0) continue;
    // Commits that never reached their branch say nothing by its being merged.
    const isPending = item.runs.at(-1)?.ended?.outcome === 'IntegrationPending' && item.state === 'look';
    const work = isPending ? (left.at(-1) ?? tip) : tip;
    if (!unmerged?.has(work) || (await wasSquashed(repository, work, isPending ? [tip] : targets, cache))) continue;
    const changes = item.changes ?? (item.label ? await sizeOf(repository, left, cache) : undefined);
    const conflict = await conflictOf(repository, item, branches, cache);
    waiting.push({ ...item, changes, next: nextFor(item, branches), ...conflict });
  }
  return waiting;
}

/** A job makes its branch only to land on it, and a pull request's branch need not be in this clone. */
function livesOnBranch(item: StatusItem): boolean {
  const { branch, commits = [], state, runs } = item;
  if (branch === undefined || state === 'running' || runs.at(-1)?.target.startsWith('pr:')) return false;
  return (
    commits.length > 0 ||
    isOpenReview(item) ||
    runs.some((run) => !run.job && run.branch === branch && run.items.length > 0)
  );
}

/** Its findings are about the whole branch, whoever wrote that. */
function isOpenReview({ state, branch, commits, runs }: StatusItem): boolean {
  const run = runs.at(-1);
  return (
    state === 'failed' &&
    branch !== undefined &&
    !commits?.length &&
    run?.kind === 'review' &&
    run.ended?.outcome === 'Unresolved'
  );
}

async function readBranches(repository: Repository): Promise<Branches> {
  const format = '--format=%(HEAD) %(refname) %(objectname) %(symref)';
  const { text } = await git(repository, ['for-each-ref', format, 'refs/heads', REMOTE]);
  const branches: Branches = { tips: new Map(), trunks: ['main', 'master', 'trunk'] };
  for (const row of text.split('\n')) {
    const [ref = '', id = '', points] = row.slice(2).split(' ');
    branches.tips.set(ref, id);
    if (row.startsWith('*')) branches.current = ref.slice('refs/heads/'.length);
    if (ref === `${REMOTE}HEAD` && points) branches.trunks.unshift(points.slice(REMOTE.length));
  }
  return branches;
}

/** Where work counts as merged: the default branch and, for a job, the branch that it began from or the user is on. */
function targetsOf(item: StatusItem, { tips, trunks, current }: Branches): string[] {
  const job = jobOf(item.runs);
  const names = [...trunks, ...(job ? [job.from, current].filter((name) => name !== item.branch) : [])];
  const refs = names.flatMap((name) => [...(name === item.branch ? [] : [`refs/heads/${name}`]), REMOTE + name]);
  return [...new Set(refs.flatMap((ref) => tips.get(ref) ?? []))];
}

async function listUnmerged(repository: Repository, commits: string[], targets: string[]): Promise<Set<string>> {
  if (targets.length === 0) return new Set(commits);
  const input = `${[...new Set(commits.filter(Boolean)), ...targets.map((id) => `^${id}`)].join('\n')}\n`;
  return new Set((await git(repository, ['rev-list', '--ignore-missing', '--stdin'], { input })).text.split('\n'));
}

/** A yes is remembered, since later edits to the same lines would hide the squash. */
async function wasSquashed(
  repository: Repository,
  commit: string,
  targets: readonly string[],
  cache: StatusCache,
): Promise<boolean> {
  if (cache.get(`merged ${commit}`)) return true;
  for (const target of targets) {
    if (cache.get(`lacks ${target} ${commit}`)) continue;
    const { containsWork } = await import('../../git/contains-work.ts');
    if (await containsWork(repository, target, commit)) return cache.set(`merged ${commit}`, true);
    cache.set(`lacks ${target} ${commit}`, true);
  }
  return false;
}

/** Jobs that began together may edit the same lines, so that merging one leaves the next unmergeable. */
async function conflictOf(
  repository: Repository,
  item: StatusItem,
  { tips }: Branches,
  cache: StatusCache,
): Promise<Partial<StatusItem> | undefined> {
  const job = jobOf(item.runs);
  const [tip, target] = [item.branch, job?.from].map((name) => name && tips.get(`refs/heads/${name}`));
  if (!job || job.pr || !tip || !target || target === job.base || !hasFinished(item)) return undefined;
  const key = `conflicts ${target} ${tip}`;
  const conflicts =
    cache.get<string[]>(key) ??
    cache.set(key, await (await import('../../git/contains-work.ts')).conflictsWith(repository, target, tip));
  if (conflicts.length === 0) return undefined;
  const conflict = `it conflicts with ${job.from} in ${someOf(conflicts, 3)}; its agent can resolve that`;
  return { conflicts, why: [conflict, item.why].filter(Boolean).join('\n'), next: `roundfix answer ${item.id}` };
}

async function sizeOf(repository: Repository, commits: string[], cache: StatusCache): Promise<Diffstat | undefined> {
  const [from, to] = [`${commits[0]}^`, commits.at(-1) ?? ''];
  const key = `diffstat ${from} ${to}`;
  return cache.get<Diffstat>(key) ?? cache.set(key, await diffstat(repository, from, to));
}

/** A branch cannot be merged into itself, so a user who is on it goes back first. */
function nextFor(item: StatusItem, { tips, trunks, current }: Branches): string {
  if (item.state !== 'ready' || !item.next.startsWith('git merge')) return item.next;
  if (item.pullRequest) return `gh pr merge ${shellQuote(item.pullRequest)}`;
  if (item.branch !== current) return item.next;
  const into = [jobOf(item.runs)?.from, ...trunks].find((name) => name !== current && tips.has(`refs/heads/${name}`));
  return into ? `git switch ${shellQuote(into)} && ${item.next}` : `git push -u origin ${shellQuote(current ?? '')}`;
}
