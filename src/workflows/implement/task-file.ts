import { treeSource } from '../../documents/file-source.ts';
import { withRecordedPaths } from '../../documents/recorded-paths.ts';
import type { Task } from '../../documents/spec.ts';
import { resultSection, type TaskStatus, withResult, withStatus } from '../../documents/task.ts';
import type { Proposal } from '../../engine/work-item.ts';
import type { TreeEdits } from '../../git/trees.ts';
import { encodeText } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { SpecJob } from './spec-job.ts';

/** The Task's file as it was frozen, with a status of Roundfix's, the agent's Result, and what of `changed` to record. */
export async function taskFile(
  { run }: SpecJob,
  task: Task,
  status: TaskStatus,
  proposal: Proposal | undefined,
  changed: readonly string[] = [],
): Promise<TreeEdits> {
  const { path, encoding } = task;
  let text = withStatus(task.text, status, path);
  try {
    const theirs = proposal && (await treeSource(run.project.repository.objects, proposal.tree).read(path));
    const result = theirs && resultSection(theirs.text, path);
    if (result && result !== resultSection(text, path)) text = withResult(text, result, path);
  } catch (error) {
    if (!(error instanceof RoundfixError) || error.kind !== 'preflight') throw error;
    run.note(`its Result could not be read, and is left out: ${error.message}`, task.id);
  }
  return new Map([[path, encodeText(withRecordedPaths(text, task, changed), encoding)]]);
}
