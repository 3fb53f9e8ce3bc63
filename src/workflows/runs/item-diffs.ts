import { type PatchForm, patchBetween } from '../../git/patch.ts';
import type { Repository } from '../../git/repository.ts';
import type { ItemReport } from './run-report.ts';

/** Each item's commit or, failing that, its agent's last work. One that git no longer has is left out. */
export async function diffsOf(
  repository: Repository,
  items: readonly Pick<ItemReport, 'id' | 'commit' | 'snapshot'>[],
  form: PatchForm,
): Promise<Map<string, Buffer>> {
  const diffs = new Map<string, Buffer>();
  for (const { id, commit, snapshot } of items) {
    const work = commit ?? snapshot;
    if (work && (await repository.objects.find(`${work}^`))) {
      diffs.set(id, await patchBetween(repository, `${work}^`, work, form));
    }
  }
  return diffs;
}
