import { treeSource } from '../../../documents/file-source.ts';
import { readSpec } from '../../../documents/spec.ts';
import type { SpecLayout } from '../../../documents/spec-location.ts';
import type { Pin } from '../../../engine/kept-work.ts';
import { defaultBranchNames } from '../../../git/branches.ts';
import { resolveCommit } from '../../../git/commits.ts';
import { addsNothing, containsWork } from '../../../git/contains-work.ts';
import type { Repository } from '../../../git/repository.ts';
import type { RunState } from '../../../journal/run-state.ts';
import { someOf } from '../../../system/text.ts';
import type { Residue } from './residue.ts';

export const CLASSIFICATIONS = ['safe', 'superseded', 'unintegrated', 'dirty', 'unknown', 'released'] as const;

export interface Classified {
  classification: (typeof CLASSIFICATIONS)[number];
  evidence: string;
}

export interface Target {
  branch: string;
  head: string;
}

interface ClassifyRequest {
  repository: Repository;
  layout: SpecLayout;
  state: RunState;
  residue: Residue | undefined;
  target: Target | undefined;
  /** The pins of every Run. */
  allPins: readonly Pin[];
}

/** The branch that a Run was to land on or, once a merge has deleted that, the one that it was merged into. */
export async function targetOf(repository: Repository, branch: string | undefined): Promise<Target | undefined> {
  const headOf = async (name: string | undefined): Promise<Target | undefined> => {
    const head = name && (await resolveCommit(repository.objects, `refs/heads/${name}`));
    return head ? { branch: name, head } : undefined;
  };
  const own = await headOf(branch);
  if (own) return own;
  const defaults = await defaultBranchNames(repository);
  return (await Promise.all(defaults.map(headOf))).find(Boolean);
}

/** Only proof makes a Run's residue `safe`: whatever cannot be found on the target is the only copy. */
export async function classify(facts: ClassifyRequest): Promise<Classified> {
  const { repository, state, residue, target } = facts;
  if (!residue) return { classification: 'released', evidence: 'it holds no branch, kept work or workspace' };
  const { head, pins, unsaved } = residue;
  if (unsaved[0]) return { classification: 'dirty', evidence: `its only copy of some work is in ${unsaved[0].folder}` };
  if (!target) return { classification: 'unknown', evidence: 'there is no branch to compare its work with' };

  const proof = head && (await containsWork(repository, target.head, head));
  const isUnmerged = head !== undefined && !proof;
  const missing: Pin[] = [];
  for (const pin of pins) if (!(await hasLanded(facts, target, pin))) missing.push(pin);
  if (!isUnmerged && missing.length === 0) {
    return {
      classification: 'safe',
      evidence: `${target.branch} holds all of its work${proof ? `, by ${proof}` : ''}`,
    };
  }
  if (!state.started)
    return { classification: 'unknown', evidence: `it has no journal, and ${target.branch} lacks its work` };

  const items = missing.map(({ item }) => item);
  const completed = await completedTasks(facts, target);
  if (items.length > 0 && items.every((item) => completed.has(item))) {
    return { classification: 'superseded', evidence: `${target.branch} has ${someOf(items)} completed by other work` };
  }
  const isRetried = (pin: Pin): boolean =>
    facts.allPins.some(({ scope, item, run }) => scope === pin.scope && item === pin.item && run > pin.run);
  if (!isUnmerged && missing.every((pin) => completed.has(pin.item) || isRetried(pin))) {
    return { classification: 'superseded', evidence: `a later Run keeps a newer try at ${someOf(items)}` };
  }
  if (isUnmerged)
    return { classification: 'unintegrated', evidence: `${target.branch} lacks commits of its Run Branch` };
  return { classification: 'dirty', evidence: `it keeps work on ${someOf(items)} that has not landed` };
}

async function hasLanded(
  { repository, state }: ClassifyRequest,
  { head }: Target,
  { item, snapshot }: Pin,
): Promise<boolean> {
  const { objects } = repository;
  const landed = state.items.get(item)?.settled?.commit;
  const commit = landed && (await resolveCommit(objects, landed));
  if (commit && (await containsWork(repository, head, commit))) return true;
  const base = await resolveCommit(objects, `${snapshot}^`);
  return base !== undefined && addsNothing(repository, head, base, snapshot);
}

async function completedTasks({ repository, layout, state }: ClassifyRequest, { head }: Target): Promise<Set<string>> {
  const [, slug] = /^spec:(.+)$/.exec(state.started?.scope ?? '') ?? [];
  const completed = new Set<string>();
  for (const folder of slug === undefined
    ? []
    : [layout.specsRoot, ...layout.archives].map((place) => `${place}/${slug}`)) {
    if (!(await repository.objects.find(`${head}:${folder}`))) continue;
    const { spec } = await readSpec(treeSource(repository.objects, head), folder);
    for (const { id, status } of spec.tasks) if (status === 'completed') completed.add(id);
  }
  return completed;
}
