import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { type Authorization, type Operation, readAuthorization } from '../../documents/authorization.ts';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { pathsToChange, readSpec, type Spec } from '../../documents/spec.ts';
import { activeSpecs, findActiveSpec, isArchived, specLayoutOf } from '../../documents/spec-location.ts';
import { openProject, type Project } from '../../engine/project.ts';
import { resolveCommit } from '../../git/commits.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { checkConsistency } from '../specs/check/consistency.ts';
import type { SpecProblem } from '../specs/check/problem.ts';
import type { SpecStore } from '../specs/spec-store.ts';

export interface PlannedSpec {
  spec: Spec;
  /** Why it may not even be queued. */
  refusals: string[];
  /** The codes of the errors that `spec check` finds in it today. */
  errorCodes: string[];
  /** Files that an earlier Spec in the queue names too. */
  sharedPremises: { with: string; paths: string[] }[];
}

/** What a queue would do, read from HEAD alone: nothing that is uncommitted counts. */
export interface DeliveryPlan {
  project: Project;
  config: Config;
  source: string;
  /** Each comes after those that it requires. */
  specs: PlannedSpec[];
}

export function operationsFor(merge: boolean): Operation[] {
  return ['implement', 'commit', 'push', 'pull_request', ...(merge ? (['merge'] as const) : [])];
}

/** With no names, every active Spec. */
export async function planDelivery(
  invocation: Invocation,
  names: readonly string[],
  merge: boolean,
): Promise<DeliveryPlan> {
  const project = await openProject(invocation);
  const { repository } = project;
  const config = loadConfig(repository.root, invocation);
  const layout = specLayoutOf(repository.root, config.specs.root);
  const source = await resolveCommit(repository.objects, 'HEAD');
  if (!source)
    throw new RoundfixError('preflight', 'this repository has no commits', {
      hint: 'Commit the Specs, and push them.',
    });

  const named =
    names.length > 0 ? names.map((name) => findActiveSpec(layout, name, invocation.cwd)) : activeSpecs(layout);
  const store = { layout, config, ...project, source: treeSource(repository.objects, source), tree: source };
  const judged = await Promise.all(
    [...new Set(named.map(({ folder }) => folder))].map((folder) => judge(store, folder, merge)),
  );
  const specs = inDeliveryOrder(judged).map((planned, index, all) => ({
    ...planned,
    sharedPremises: all.slice(0, index).flatMap(({ spec }) => sharedWith(spec, planned.spec)),
  }));
  return { project, config, source, specs };
}

export async function specErrors(store: SpecStore, folder: string): Promise<SpecProblem[]> {
  return (await checkConsistency(store, folder)).findings.filter(({ severity }) => severity === 'error');
}

async function judge(store: SpecStore, folder: string, merge: boolean): Promise<Omit<PlannedSpec, 'sharedPremises'>> {
  const { source, layout } = store;
  const { spec } = await readSpec(source, folder);
  if (!(await source.exists(`${folder}/${MANIFEST}`)))
    return { spec, refusals: ['no committed Task graph'], errorCodes: [] };
  const active = activeSpecs(layout).map(({ slug }) => slug);
  const unknown = spec.requires.filter((slug) => !active.includes(slug) && !isArchived(layout, slug));
  const refusals = [
    ...lackOfAuthority(await readAuthorization(source, folder), operationsFor(merge)),
    ...unknown.map((slug) => `requires "${slug}", which is no known Spec`),
  ];
  return { spec, refusals, errorCodes: [...new Set((await specErrors(store, folder)).map(({ code }) => code))] };
}

function lackOfAuthority(authorization: Authorization, needed: readonly Operation[]): string[] {
  if (authorization.outcome !== 'granted') return [`authorization ${authorization.outcome}: ${authorization.code}`];
  const lacking = needed.filter((operation) => !authorization.operations.includes(operation));
  return lacking.length > 0 ? [`authorization lacks ${lacking.join(', ')}`] : [];
}

/** The order given, except that a Spec waits for those that it requires. Those in a cycle come last, blocked. */
function inDeliveryOrder<Planned extends Pick<PlannedSpec, 'spec' | 'refusals'>>(specs: readonly Planned[]): Planned[] {
  const waiting = [...specs];
  const isFree = ({ spec }: Planned): boolean => !waiting.some((other) => spec.requires.includes(other.spec.slug));
  const ordered: Planned[] = [];
  while (waiting.some(isFree)) ordered.push(...waiting.splice(waiting.findIndex(isFree), 1));
  const cycle = `requires is cyclic: ${waiting.map(({ spec }) => spec.slug).join(', ')}`;
  return [...ordered, ...waiting.map((planned) => ({ ...planned, refusals: [...planned.refusals, cycle] }))];
}

function sharedWith(earlier: Spec, later: Spec): PlannedSpec['sharedPremises'] {
  const named = ({ tasks }: Spec): string[] => tasks.flatMap(pathsToChange).map(({ path }) => path);
  const theirs = new Set(named(earlier));
  const paths = [...new Set(named(later))].filter((path) => theirs.has(path)).sort();
  return paths.length > 0 ? [{ with: earlier.slug, paths }] : [];
}
