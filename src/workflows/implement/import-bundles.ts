import { readdirSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Task } from '../../documents/spec.ts';
import { attempt } from '../../engine/attempt.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { isAncestor } from '../../git/branches.ts';
import { diffTrees } from '../../git/trees.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists } from '../../system/files.ts';
import { type ImplementResult, implementWith } from './implement.ts';
import { outsideRefusal } from './outside-spec.ts';
import { type ImplementPlan, isUnfinished } from './plan.ts';
import { runSetupFor, type SpecJob } from './spec-job.ts';
import { readTaskBundle, type TaskBundle } from './task-bundle.ts';
import { taskItem } from './task-item.ts';
import { reportOf, type TaskReport } from './task-report.ts';
import { adoptLandedTasks, noteLanding, tasksLandedSince } from './work-tasks.ts';

interface Offer extends TaskBundle {
  file: string;
}

/** Judges the proposals that `--export` wrote under `folder`, and lands those that pass. It calls no agent. */
export async function importBundles(
  plan: ImplementPlan,
  invocation: RunInvocation,
  folder: string,
): Promise<ImplementResult> {
  const { project, spec } = plan;
  if (plan.outside) throw outsideRefusal(plan.location, '--import');
  const refused: NonNullable<ImplementResult['refused']> = [];
  const offers: Offer[] = [];
  for (const path of filesUnder(resolve(invocation.cwd, folder))) {
    const file = relative(invocation.cwd, path);
    const bundle = await readTaskBundle(project.repository, path);
    const why = 'refusal' in bundle ? bundle.refusal : await whyUnfit(plan, bundle);
    if (why !== undefined) refused.push({ file, why });
    else if (!('refusal' in bundle)) offers.push({ ...bundle, file });
  }

  const offered = { ...plan, tasks: spec.tasks.filter(({ id }) => offers.some(({ task }) => task === id)) };
  const setup = { ...runSetupFor(offered, invocation), withoutAgent: true };
  return implementWith(setup, offered, async (job, settled, report) => {
    report.refused = refused;
    await adoptLandedTasks(job, settled);
    const landedBefore = new Set(settled.keys());
    for (const task of offered.tasks.filter(({ id }) => !landedBefore.has(id))) {
      for (const offer of offers.filter((candidate) => candidate.task === task.id)) {
        const why = await judgeOffer(job, task, offer, settled);
        if (why !== undefined) refused.push({ file: offer.file, why });
      }
    }
  });
}

/** Returns why it was refused, if it was. */
async function judgeOffer(
  job: SpecJob,
  task: Task,
  offer: Offer,
  settled: Map<string, TaskReport>,
): Promise<string | undefined> {
  if (settled.get(task.id)?.status === 'completed') return `stale: another bundle has completed ${task.id}`;
  const { base, tree, gaveUp } = offer;
  const item = taskItem(job, task, await tasksLandedSince(job, base));
  const settlement = await attempt(job.run, item, { proposal: { base, tree, answer: gaveUp && `BLOCKED: ${gaveUp}` } });
  settled.set(task.id, reportOf(task, settlement));
  await noteLanding(job, settlement);
  if (settlement.status === 'completed') return undefined;
  const { reason } = settlement.objection;
  return reason === 'conflict'
    ? `stale: ${task.id} conflicts with what has landed since`
    : `${task.id} failed: ${reason}`;
}

/** A proposal must have been made for this very Task, on a commit of this branch that already had all that it needs. */
async function whyUnfit({ project, spec, start }: ImplementPlan, bundle: TaskBundle): Promise<string | undefined> {
  const { repository } = project;
  const task = bundle.spec === spec.slug ? spec.tasks.find(({ id }) => id === bundle.task) : undefined;
  if (!task) return `corrupt: it is for ${bundle.spec}/${bundle.task}, which is no Task of ${spec.slug}`;
  if (!isUnfinished(task)) return `stale: ${task.id} is already completed`;
  const made = `it was made on ${bundle.base.slice(0, 12)}`;
  if (!(await isAncestor(repository, bundle.base, start.commit)))
    return `stale: ${made}, which is not in this branch's history`;

  const changed = new Set((await diffTrees(repository.objects, bundle.base, start.commit)).map(({ path }) => path));
  if (changed.has(task.path)) return `stale: ${made}, and ${task.path} has changed since`;
  if (task.type === 'qa' && changed.size > 0) return `stale: ${made}, and QA must see the branch as it is now`;
  const need = spec.tasks.find(
    (other) => task.needs.includes(other.id) && (isUnfinished(other) || changed.has(other.path)),
  );
  return need && `stale: ${made}, before ${need.id} had landed`;
}

function filesUnder(path: string): string[] {
  const stats = ifExists(() => statSync(path));
  const names = stats?.isDirectory() ? readdirSync(path, { recursive: true, encoding: 'utf8' }).sort() : [''];
  const files = names.filter((name) => !/(^|\/)\./.test(name)).map((name) => join(path, name));
  const found = files.filter((file) => ifExists(() => statSync(file))?.isFile());
  if (found.length > 0) return found;
  throw new RoundfixError('preflight', stats ? 'this folder holds no bundles' : 'there is no such folder', {
    file: path,
    hint: 'Name the folder that holds what `roundfix implement --task <id> --export <file>` wrote.',
  });
}
