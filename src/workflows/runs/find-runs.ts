import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fromItsCheckout } from '../../engine/opened-folders.ts';
import { findProject, openProject, type Project } from '../../engine/project.ts';
import { knownStateDirs } from '../../journal/known-projects.ts';
import { listLockedRuns } from '../../journal/liveness.ts';
import { isRunId, listRunIds } from '../../journal/run-folder.ts';
import { type RunSummary, readRunSummary } from '../../journal/run-summary.ts';
import { workId } from '../../journal/work-id.ts';
import { RoundfixError, toRoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { oneLine } from '../../system/text.ts';

interface Survey {
  /** Newest first. */
  runs: RunSummary[];
  /** Runs whose journals cannot be read, such as those of a newer Roundfix. */
  unreadable: { id: string; error: RoundfixError }[];
  /** How many older, finished Runs were only counted. */
  unread: number;
}

/** The state folder of this repository or, outside git, of the folder above us that `repair` has worked on. */
export async function findStateDir(invocation: Invocation): Promise<string | undefined> {
  const project = await findProject(await fromItsCheckout(invocation));
  if (project) return project.stateDir;
  for (let folder = invocation.cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.roundfix', 'runs'))) return join(folder, '.roundfix');
  }
  return undefined;
}

export async function thisStateDir(invocation: Invocation): Promise<string> {
  return (await findStateDir(invocation)) ?? (await openProject(invocation)).stateDir;
}

/** The state folder that we are in, if any, and then all the others that we know. */
export async function everyStateDir(invocation: Invocation): Promise<string[]> {
  const own = await findStateDir(invocation);
  return [...new Set([...(own ? [own] : []), ...knownStateDirs(invocation.env)])];
}

/** A Run by its id, in whichever repository it ran. `last` is the newest of this repository, and a job's id the newest of that job. */
export async function findRun(invocation: Invocation, name: string): Promise<RunSummary> {
  const stateDirs = name === 'last' ? [await thisStateDir(invocation)] : await everyStateDir(invocation);
  for (const stateDir of stateDirs) {
    for (const id of name === 'last' ? listRunIds(stateDir).reverse() : [name].filter(isRunId)) {
      const run = readRunSummary(stateDir, id);
      if (run) return run;
    }
  }
  const ofJob =
    /^[a-z\d]{6}$/.test(name) && surveyRuns(stateDirs).runs.find(({ started }) => workId(started.scope) === name);
  if (ofJob) return ofJob;
  throw new RoundfixError('usage', name === 'last' ? 'this repository has no Runs' : `unknown Run "${oneLine(name)}"`, {
    hint: '`roundfix runs list --state all` shows the Runs of this repository.',
  });
}

/** The project that a state folder belongs to, which need not be the one that we are in. A repair's may have none. */
export async function projectOf(
  { stateDir }: { stateDir: string },
  invocation: Invocation,
): Promise<Project | undefined> {
  for (const cwd of [invocation.cwd, dirname(stateDir)].filter(existsSync)) {
    const project = await findProject({ ...invocation, cwd });
    if (project?.stateDir === stateDir) return project;
  }
  return undefined;
}

/** Once it has `enough` finished Runs, it opens only those that may be live, so a long history costs nothing. */
export function surveyRuns(stateDirs: readonly string[], enough = Number.POSITIVE_INFINITY): Survey {
  const survey: Survey = { runs: [], unreadable: [], unread: 0 };
  const locked = new Set(stateDirs.flatMap(listLockedRuns));
  const places = stateDirs.flatMap((stateDir) => listRunIds(stateDir).map((id) => ({ stateDir, id })));
  let finished = 0;
  for (const { stateDir, id } of places.sort((a, b) => (a.id < b.id ? 1 : -1))) {
    if (finished >= enough && !locked.has(id)) {
      survey.unread++;
      continue;
    }
    try {
      const run = readRunSummary(stateDir, id);
      if (run) survey.runs.push(run);
      if (run?.ended) finished++;
    } catch (error) {
      survey.unreadable.push({ id, error: toRoundfixError(error) });
    }
  }
  return survey;
}

/** The Runs of this repository, or of all. Each journal that is left out earns a warning. */
export async function findRuns(
  invocation: Invocation,
  { everywhere = false, enough }: { everywhere?: boolean; enough?: number } = {},
): Promise<Survey> {
  const survey = surveyRuns(everywhere ? await everyStateDir(invocation) : [await thisStateDir(invocation)], enough);
  for (const { error } of survey.unreadable) invocation.note(`warning: ${error.located}. ${error.hint}`);
  return survey;
}
