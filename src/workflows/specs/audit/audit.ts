import { posix } from 'node:path';
import { type FileSource, treeSource } from '../../../documents/file-source.ts';
import { readSpec } from '../../../documents/spec.ts';
import { findSpec, type SpecLocation } from '../../../documents/spec-location.ts';
import { listPins } from '../../../engine/kept-work.ts';
import type { Repository } from '../../../git/repository.ts';
import { listRunIds } from '../../../journal/run-folder.ts';
import { type RunSummary, readRunSummary } from '../../../journal/run-summary.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { openProjectSpecStore } from '../spec-store.ts';
import { type Branch, branchesOfSpec, findTrunk, listBranches } from './branches.ts';
import { classifySurvivors, type Survivor } from './survivors.ts';

/** Something that the Spec claims is done, and that the default branch lacks. */
interface Undelivered {
  artifact: string;
  heldBy: string[];
}

export interface SpecAudit {
  ok: boolean;
  slug: string;
  defaultBranch: string;
  survivors: Survivor[];
  undelivered: Undelivered[];
}

/** What one tree says of the Spec: where its folder is, and which Tasks are completed. */
type Claims = Set<string>;

/** Reports what a Spec left behind, and what of it never reached the default branch. It removes nothing. */
export async function auditSpec(invocation: Invocation, name: string): Promise<SpecAudit> {
  const { repository, stateDir, layout, source } = await openProjectSpecStore(invocation);
  const location = findSpec(layout, name, invocation.cwd);
  const { slug } = location;
  const runs = listRunIds(stateDir)
    .flatMap((id) => readRunSummary(stateDir, id) ?? [])
    .filter(({ started }) => started.target === `spec:${slug}`);
  const all = await listBranches(repository);
  const trunk = await findTrunk(repository, all);
  const branches = await branchesOfSpec(repository, all, { slug, trunk, runIds: runs.map(({ id }) => id) });

  const active = location.archived ? posix.join(layout.specsRoot, slug) : location.folder;
  const places: SpecLocation[] = [
    ...layout.archives.map((archive) => ({ slug, folder: posix.join(archive, slug), archived: true })),
    { slug, folder: active, archived: false },
  ];
  const claimsAt = ({ commit }: Branch): Promise<Claims> => claimsOf(treeSource(repository.objects, commit), places);
  const delivered = await claimsAt(trunk);
  // A Spec outside the repository is never to reach a branch.
  const own = places.filter(({ folder }) => !folder.startsWith('../'));
  const holders = new Map([['the checkout', await claimsOf(source, own)]]);
  for (const branch of [...branches, ...all.filter(({ head }) => head === trunk.head)]) {
    holders.set(branch.name, await claimsAt(branch));
  }

  const retired = [...delivered].some((claim) => claim.startsWith('the archive')) ? active : undefined;
  const context = { repository, invocation, trunk, retired, liveRuns: runs.filter(({ ended }) => !ended) };
  const survivors = [...(await classifySurvivors(context, branches)), ...(await keptWork(repository, runs))];
  const undelivered = undeliveredOf(holders, delivered);
  const ok = undelivered.length === 0 && survivors.every(({ kind }) => kind !== 'residue' && kind !== 'pending');
  return { ok, slug, defaultBranch: trunk.name, survivors, undelivered };
}

async function claimsOf(source: FileSource, places: readonly SpecLocation[]): Promise<Claims> {
  for (const { slug, folder, archived } of places) {
    if (!(await source.exists(folder))) continue;
    const { tasks } = (await readSpec(source, folder)).spec;
    const completed = tasks.filter(({ status }) => status === 'completed').map(({ id }) => `Task ${id}`);
    return new Set([`Spec ${slug}`, ...completed, ...(archived ? [`the archive ${folder}`] : [])]);
  }
  return new Set();
}

function undeliveredOf(holders: ReadonlyMap<string, Claims>, delivered: Claims): Undelivered[] {
  const held = new Map<string, string[]>();
  for (const [holder, claims] of holders) {
    for (const claim of claims) if (!delivered.has(claim)) held.set(claim, [...(held.get(claim) ?? []), holder]);
  }
  // The checkout is named only where no branch has the work.
  return [...held].map(([artifact, all]) => {
    const branches = all.filter((holder) => holder !== 'the checkout');
    return { artifact, heldBy: branches.length > 0 ? branches : all };
  });
}

async function keptWork(repository: Repository, runs: readonly RunSummary[]): Promise<Survivor[]> {
  const ids = new Set(runs.map(({ id }) => id));
  const pins = (await listPins(repository)).filter(({ run }) => ids.has(run));
  return pins.map(({ ref, item, run }) => ({
    name: ref,
    type: 'ref',
    kind: 'preserved',
    evidence: `it keeps the work of ${run} on ${item}; \`roundfix reconcile ${run}\` tells whether that is still needed`,
  }));
}
