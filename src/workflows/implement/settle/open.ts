import { someOf } from '../../../system/text.ts';
import { assertSettleable, type FailedTask } from './failed-task.ts';
import { broughtUpToDate } from './surface.ts';

/** A folder in which to edit the Task's kept work. One that was opened before, and edited, stays as it is. */
export async function openTask(failed: FailedTask): Promise<string> {
  const { plan, setup, kept, folder } = failed;
  assertSettleable(failed);
  const edited = await folder.edits();
  if (edited) return edited.folder;
  const { tree, conflicts } = await broughtUpToDate(plan, kept);
  if (conflicts.length > 0)
    setup.invocation.note(`Conflicts with what has landed since are marked in ${someOf(conflicts)}.`);
  return folder.open(tree);
}
