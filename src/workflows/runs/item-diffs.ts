import { type PatchForm, patchBetween } from '../../git/patch.ts';
import type { Repository } from '../../git/repository.ts';
import { diffTrees, editTree } from '../../git/trees.ts';
import type { RunSummary } from '../../journal/run-summary.ts';
import type { Invocation } from '../../system/invocation.ts';
import { projectOf } from './find-runs.ts';
import type { ItemReport } from './run-report.ts';

const STATUS_LINE = /^status:.*$/m;

type Work = Pick<ItemReport, 'id' | 'commit' | 'snapshot'>;

export async function diffsOfRun(
  invocation: Invocation,
  run: RunSummary,
  items: readonly Work[],
  form: PatchForm,
): Promise<Map<string, Buffer>> {
  const project = await projectOf(run, invocation);
  return project ? diffsOf(project.repository, items, form) : new Map();
}

/** Each item's commit or, failing that, its agent's last work. One that git no longer has is left out. */
export async function diffsOf(
  repository: Repository,
  items: readonly Work[],
  form: PatchForm,
): Promise<Map<string, Buffer>> {
  const diffs = new Map<string, Buffer>();
  for (const { id, commit, snapshot } of items) {
    const work = commit ?? snapshot;
    if (work && (await repository.objects.find(`${work}^`))) {
      const tree = commit ?? (await withoutWorkingStatus(repository, work));
      diffs.set(id, await patchBetween(repository, `${work}^`, tree, form));
    }
  }
  return diffs;
}

/** A snapshot has its Task `in_progress`. That is no work of the agent's, and would keep the patch from applying. */
async function withoutWorkingStatus({ objects }: Repository, snapshot: string): Promise<string> {
  const textOf = async (id: string): Promise<string> => (await objects.get(id)).content.toString('latin1');
  const edits = new Map<string, Buffer>();
  for (const { path, before, after } of await diffTrees(objects, `${snapshot}^`, snapshot)) {
    if (!before || !after || !path.endsWith('.md')) continue;
    const status = STATUS_LINE.exec(await textOf(before.id))?.[0];
    const text = await textOf(after.id);
    const restored = text.replace(STATUS_LINE, (line) => (status && line.includes('in_progress') ? status : line));
    edits.set(path, Buffer.from(restored, 'latin1'));
  }
  return editTree(objects, snapshot, edits);
}
