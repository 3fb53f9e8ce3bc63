import { basename } from 'node:path';
import { listPins } from '../../engine/kept-work.ts';
import { fromItsCheckout } from '../../engine/opened-folders.ts';
import { openProject } from '../../engine/project.ts';
import type { PatchForm } from '../../git/patch.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { someOf } from '../../system/text.ts';
import { findRun } from './find-runs.ts';
import { diffsOf, diffsOfRun } from './item-diffs.ts';
import { readRunReport } from './run-report.ts';

interface DiffRequest {
  runId?: string;
  spec?: string;
  task?: string;
  form: PatchForm;
}

/** Patches by item: of the work that did not land or, for an item that is named, of its commit if it has one. */
export async function findDiffs(invocation: Invocation, request: DiffRequest): Promise<Map<string, Buffer>> {
  const { runId, spec, task } = request;
  if (runId !== undefined && spec !== undefined) throw usage('name a Run or a Spec, not both');
  const diffs = runId === undefined ? await keptDiffs(invocation, request) : await runDiffs(invocation, runId, request);
  if (task === undefined || diffs.size > 0) return diffs;
  throw usage(`no work on "${task}" is kept`);
}

async function runDiffs(
  invocation: Invocation,
  runId: string,
  { task, form }: DiffRequest,
): Promise<Map<string, Buffer>> {
  const run = await findRun(invocation, runId);
  const { items } = readRunReport(run);
  const wanted = items.filter(({ id, commit }) => (task === undefined ? commit === undefined : id === task));
  if (task !== undefined && wanted.length === 0)
    throw usage(`Run ${run.id} has no "${task}", only ${someOf(items.map(({ id }) => id))}`);
  return diffsOfRun(invocation, run, wanted, form);
}

async function keptDiffs(invocation: Invocation, { spec, task, form }: DiffRequest): Promise<Map<string, Buffer>> {
  const { repository } = await openProject(await fromItsCheckout(invocation));
  const pins = await listPins(repository, spec === undefined ? undefined : `spec:${basename(spec)}`);
  const named = pins
    .filter(({ item }) => task === undefined || item === task)
    .map(({ scope, item, snapshot }) => ({ id: spec === undefined ? `${scope} ${item}` : item, snapshot }));
  // An item's pins come oldest first, so the newest stays.
  return diffsOf(repository, [...new Map(named.map((work) => [work.id, work])).values()], form);
}

function usage(message: string): RoundfixError {
  return new RoundfixError('usage', message, {
    hint: 'roundfix runs diff [<run-id> | --spec <slug>] [--task <id>] [--stat]',
  });
}
