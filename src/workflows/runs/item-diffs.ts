import { type PatchForm, patchBetween } from '../../git/patch.ts';
import type { Invocation } from '../../system/invocation.ts';
import { projectOf } from './find-runs.ts';
import type { RunReport } from './run-report.ts';

/** Each item's commit or, failing that, its agent's last work. One that git no longer has is left out. */
export async function diffsOf(
  { run, items }: RunReport,
  form: PatchForm,
  invocation: Invocation,
): Promise<Map<string, Buffer>> {
  const { repository } = await projectOf(run, invocation);
  const diffs = new Map<string, Buffer>();
  for (const { id, commit, snapshot } of items) {
    const work = commit ?? snapshot;
    if (work && (await repository.objects.find(`${work}^`))) {
      diffs.set(id, await patchBetween(repository, `${work}^`, work, form));
    }
  }
  return diffs;
}
