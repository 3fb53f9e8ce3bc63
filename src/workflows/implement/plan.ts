import { type Staffing, selectAgents } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { type Authorization, readAuthorization } from '../../documents/authorization.ts';
import { diskSource, type FileSource, treeSource } from '../../documents/file-source.ts';
import { located } from '../../documents/problem.ts';
import { loadSpec, type Spec, type Task } from '../../documents/spec.ts';
import { activeSpecs, findActiveSpec, type SpecLocation, specLayoutOf } from '../../documents/spec-location.ts';
import { chooseDestination, type Destination, type StartingPoint } from '../../engine/destination.ts';
import { openProject, type Project } from '../../engine/project.ts';
import type { RunInvocation, RunSetup } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import { someOf } from '../../system/text.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import { requireRunnable } from '../specs/runnable.ts';
import { awaitedPersons, filesToCommitWith } from './imported-tasks.ts';
import { followLinks, isOutside, OutsideSpec, outsideRefusal } from './outside-spec.ts';
import { findStartingPoint } from './starting-point.ts';

export interface ImplementRequest {
  spec?: string;
  /** Only this Task, and what it needs. */
  task?: string;
  branch?: string;
  allowRed?: boolean;
  acceptTestChanges?: boolean;
  /** Guidance for the agents. */
  note?: string;
  /** Sets aside the kept work of earlier Runs. */
  fresh?: boolean;
}

/** All that a Run of a Spec is bound by, read before anything is changed. `--dry-run` prints it. */
export interface ImplementPlan {
  request: ImplementRequest;
  project: Project;
  config: Config;
  location: SpecLocation;
  destination: Destination;
  start: StartingPoint;
  spec: Spec;
  /** Set where git does not hold the Spec. `spec` then has the paths of the copy that agents are shown. */
  outside?: OutsideSpec;
  /** The Spec's documents at the start, by the paths that `spec` has. */
  documents: FileSource;
  /** Why a Task may not start, by its id. */
  awaited: Map<string, string>;
  authorization: Authorization;
  /** The Tasks that were asked for, completed ones too, in dependency order. */
  tasks: Task[];
  repositoryCheck: string | undefined;
}

type Setting = Pick<RunSetup, 'project' | 'config' | 'invocation'>;

export async function planImplementation(invocation: RunInvocation, request: ImplementRequest): Promise<ImplementPlan> {
  const { location, ...setting } = await locateSpec(invocation, request.spec);
  const { repository } = setting.project;
  const destination = await chooseDestination(repository, setting.config, location.slug, request.branch);
  const start = await findStartingPoint(repository, location, destination);
  const outside = (await isOutside(repository, location, start.commit))
    ? new OutsideSpec(setting.project, location)
    : undefined;
  const plan = await planFrom(setting, { request, location, destination, start, outside });

  const lists = destination.inCheckout
    ? [...new Set(plan.spec.tasks.filter(isUnfinished).flatMap(filesToCommitWith))]
    : [];
  return lists.length > 0
    ? { ...plan, start: await findStartingPoint(repository, location, destination, lists) }
    : plan;
}

/** A plan for the Spec exactly as the commit `head` of `branch` has it. The checkout plays no part. */
export async function planOnCommit(
  setting: Setting,
  location: SpecLocation,
  request: ImplementRequest,
  on: { branch: string; head: string },
): Promise<ImplementPlan> {
  if (await isOutside(setting.project.repository, location, on.head)) throw outsideRefusal(location, 'this command');
  const destination = { ...on, inCheckout: false, isNew: false };
  return planFrom(setting, { request, location, destination, start: { commit: on.head, uncommitted: [] } });
}

/** With no name, it is the only active Spec. */
export async function locateSpec(
  invocation: RunInvocation,
  name: string | undefined,
): Promise<Setting & { location: SpecLocation }> {
  const project = await openProject(invocation);
  const { root } = project.repository;
  const config = loadConfig(root, invocation);
  const layout = specLayoutOf(root, config.specs.root);
  const [location, ...others] =
    name === undefined ? activeSpecs(layout) : [findActiveSpec(layout, name, invocation.cwd)];
  if (!location || others.length > 0) {
    throw new RoundfixError('usage', 'no Spec was named', {
      hint: 'Pass --spec <slug>; `roundfix spec list` shows them.',
    });
  }
  if (location.folder === '') {
    throw new RoundfixError('preflight', 'a Spec must be a folder of its own, and not the whole repository', {
      hint: 'Move it under specs/.',
    });
  }
  return { project, config, invocation, location: followLinks(root, location) };
}

async function planFrom(
  { project, config, invocation }: Setting,
  given: Pick<ImplementPlan, 'request' | 'location' | 'destination' | 'start' | 'outside'>,
): Promise<ImplementPlan> {
  const { repository } = project;
  const { request, location, destination, start, outside } = given;
  const committed = treeSource(repository.objects, start.commit);
  const source = (await outside?.sourceAt(destination.head)) ?? committed;
  const loaded = await loadSpec(source, location.folder);
  await requireRunnable(repository, start.commit, loaded, source);
  const spec = outside?.asCopy(loaded) ?? loaded;
  for (const warning of spec.warnings) invocation.note(`warning: ${located(warning)}`);
  const repositoryCheck = config.verification.repository_at_settlement
    ? await findRepositoryCheck(repository, config, start.commit)
    : undefined;
  const authorization = await readAuthorization(source, location.folder);
  const tasks = selectTasks(spec, request.task);
  const awaited = await awaitedPersons(
    tasks.filter(isUnfinished),
    destination.inCheckout ? diskSource(repository.root) : committed,
  );
  const documents = outside?.source ?? committed;
  return { ...given, project, config, spec, documents, authorization, tasks, awaited, repositoryCheck };
}

/** Who works on each type of the unfinished Tasks. It refuses a plan that nobody could carry out. */
export function staffPlan(
  { config, tasks }: ImplementPlan,
  { env, choice = {} }: RunInvocation,
): Map<string, Staffing> {
  const types = new Set(tasks.filter(isUnfinished).map(({ type }) => type));
  return new Map([...types].map((type) => [type, selectAgents(config, env, choice, type)]));
}

export function isUnfinished({ status }: Task): boolean {
  return status !== 'completed';
}

function selectTasks({ slug, tasks }: Spec, id: string | undefined): Task[] {
  if (id === undefined) return tasks;
  const wanted = new Set([id]);
  for (const task of tasks.toReversed()) if (wanted.has(task.id)) for (const need of task.needs) wanted.add(need);
  const selected = tasks.filter((task) => wanted.has(task.id));
  if (selected.length > 0) return selected;
  throw new RoundfixError('usage', `Spec "${slug}" has no Task "${id}"`, {
    hint: `Pass --task with one of ${someOf(
      tasks.map((task) => task.id),
      10,
    )}.`,
  });
}
