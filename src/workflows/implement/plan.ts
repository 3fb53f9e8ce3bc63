import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Staffing, selectAgents } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import type { Config } from '../../config/schema.ts';
import { type Authorization, readAuthorization } from '../../documents/authorization.ts';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { located } from '../../documents/problem.ts';
import { loadSpec, type Spec, type Task } from '../../documents/spec.ts';
import { activeSpecs, findActiveSpec, openShelf, type SpecLocation } from '../../documents/spec-location.ts';
import { sourceFiles } from '../../documents/task-lists/source-ticks.ts';
import { chooseDestination, type Destination, type StartingPoint } from '../../engine/destination.ts';
import { openProject, type Project } from '../../engine/project.ts';
import type { RunInvocation, RunSetup } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import { shellQuote, someOf } from '../../system/text.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import { requireRunnable } from '../specs/runnable.ts';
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
  await refuseIgnored(setting.project, location, start);
  const plan = await planFrom(setting, { request, location, destination, start });

  // A commit can only tick a list that is committed too.
  const lists = destination.inCheckout ? [...new Set(plan.spec.tasks.filter(isUnfinished).flatMap(sourceFiles))] : [];
  return lists.length > 0
    ? { ...plan, start: await findStartingPoint(repository, location, destination, lists) }
    : plan;
}

/** A plan for the Spec exactly as the commit `head` of `branch` has it. The checkout plays no part. */
export function planOnCommit(
  setting: Setting,
  location: SpecLocation,
  request: ImplementRequest,
  on: { branch: string; head: string },
): Promise<ImplementPlan> {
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
  const shelf = openShelf(root, config.specs.root);
  const [location, ...others] = name === undefined ? activeSpecs(shelf) : [findActiveSpec(shelf, name, invocation.cwd)];
  if (!location || others.length > 0) {
    throw new RoundfixError('usage', 'no Spec was named', {
      hint: 'Pass --spec <slug>; `roundfix spec list` shows them.',
    });
  }
  refuseOutside(root, location);
  return { project, config, invocation, location };
}

async function planFrom(
  { project, config, invocation }: Setting,
  given: Pick<ImplementPlan, 'request' | 'location' | 'destination' | 'start'>,
): Promise<ImplementPlan> {
  const { repository } = project;
  const { request, location, start } = given;
  const source = treeSource(repository.objects, start.commit);
  const spec = await loadSpec(source, location.folder);
  await requireRunnable(repository, start.commit, spec);
  for (const warning of spec.warnings) invocation.note(`warning: ${located(warning)}`);
  const repositoryCheck = config.verification.repository_at_settlement
    ? await findRepositoryCheck(repository, config, start.commit)
    : undefined;
  const authorization = await readAuthorization(source, location.folder);
  return { ...given, project, config, spec, authorization, tasks: selectTasks(spec, request.task), repositoryCheck };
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

function refuseOutside(root: string, { folder }: SpecLocation): void {
  if (folder !== '' && isInside(root, join(root, folder))) return;
  throw new RoundfixError(
    'preflight',
    "a Task's status lands with its commit, so its Spec must be a folder inside the repository",
    {
      file: folder || '.',
      hint: 'Move it under specs/, or set specs.root to a folder of the repository.',
    },
  );
}

async function refuseIgnored(
  { repository }: Project,
  { folder }: SpecLocation,
  { commit }: StartingPoint,
): Promise<void> {
  const manifest = posix.join(folder, MANIFEST);
  if (!existsSync(join(repository.root, manifest)) || (await repository.objects.find(`${commit}:${manifest}`))) return;
  throw new RoundfixError(
    'preflight',
    'git ignores this Spec, or reaches it through a link, so its statuses could not land',
    {
      file: manifest,
      hint: `Track it with \`git add --force ${shellQuote(folder)}\`.`,
    },
  );
}
