import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { findProject, openProject, type Project } from '../../engine/project.ts';
import { knownStateDirs } from '../../journal/known-projects.ts';
import { isRunId, listRunIds, runFiles } from '../../journal/run-folder.ts';
import { type RunSummary, readRunSummary } from '../../journal/run-summary.ts';
import { RoundfixError, toRoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { oneLine } from '../../system/text.ts';

export interface Survey {
  /** Newest first. */
  runs: RunSummary[];
  /** Runs whose journals cannot be read, such as those of a newer Roundfix. */
  unreadable: { id: string; error: RoundfixError }[];
}

/** The state folder of this repository, if we are in one, and then those of all the others that we know. */
export async function everyStateDir(invocation: Invocation): Promise<string[]> {
  const own = (await findProject(invocation))?.stateDir;
  return [...new Set([...(own ? [own] : []), ...knownStateDirs(invocation.env)])];
}

/** A Run by its id, in whichever repository it ran. `last` is the newest of this repository. */
export async function findRun(invocation: Invocation, name: string): Promise<RunSummary> {
  const id = (name === 'last' && listRunIds((await openProject(invocation)).stateDir).at(-1)) || name;
  const places = isRunId(id) ? await everyStateDir(invocation) : [];
  const stateDir = places.find((place) => existsSync(runFiles(place, id).journal));
  const run = stateDir && readRunSummary(stateDir, id);
  if (run) return run;
  if (stateDir) {
    const file = runFiles(stateDir, id).journal;
    throw new RoundfixError('failed', 'this journal records no Run', { file, hint: 'Run `roundfix storage verify`.' });
  }
  throw new RoundfixError('usage', `unknown Run "${oneLine(id)}"`, {
    hint: '`roundfix runs list --state all` shows the Runs of this repository.',
  });
}

/** The project that a Run belongs to, which need not be the one that we are in. */
export async function projectOf({ stateDir }: RunSummary, invocation: Invocation): Promise<Project> {
  const here = await findProject(invocation);
  return here?.stateDir === stateDir ? here : openProject({ ...invocation, cwd: dirname(stateDir) });
}

export function surveyRuns(stateDirs: readonly string[]): Survey {
  const survey: Survey = { runs: [], unreadable: [] };
  for (const stateDir of stateDirs) {
    for (const id of listRunIds(stateDir)) {
      try {
        const run = readRunSummary(stateDir, id);
        if (run) survey.runs.push(run);
      } catch (error) {
        survey.unreadable.push({ id, error: toRoundfixError(error) });
      }
    }
  }
  survey.runs.sort((a, b) => (a.id < b.id ? 1 : -1));
  return survey;
}

/** The Runs of this repository, or of all. Each journal that is left out earns a warning. */
export async function findRuns(invocation: Invocation, everywhere = false): Promise<Survey> {
  const survey = surveyRuns(everywhere ? await everyStateDir(invocation) : [(await openProject(invocation)).stateDir]);
  for (const { error } of survey.unreadable) invocation.note(`warning: ${error.located}. ${error.hint}`);
  return survey;
}
