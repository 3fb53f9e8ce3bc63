import { join } from 'node:path';
import { treeSource } from '../../documents/file-source.ts';
import type { Task } from '../../documents/spec.ts';
import { withStatus } from '../../documents/task.ts';
import type { Run } from '../../engine/run.ts';
import { replaceFile, restorePaths } from '../../git/checkout/paths.ts';
import type { Repository } from '../../git/repository.ts';
import { encodeText, readTextFile } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import { sideBySide } from '../../system/side-by-side.ts';
import type { OutsideSpec } from './outside-spec.ts';

// A failed Task makes no commit, so its file in the checkout is the one place that can say so. That mark is
// Roundfix's own: it is never committed, and it is taken back when the Task lands.

/** Whether the checkout's file differs from the one in `commit` by the failure mark alone. */
export async function isOnlyMarked({ root, objects }: Repository, commit: string, path: string): Promise<boolean> {
  if (!path.endsWith('.md')) return false;
  try {
    const [committed, current] = [await treeSource(objects, commit).read(path), readTextFile(join(root, path), path)];
    return (
      committed !== undefined &&
      current !== undefined &&
      isSameText(current.text, withStatus(committed.text, 'failed', path))
    );
  } catch (error) {
    if (error instanceof RoundfixError) return false;
    throw error;
  }
}

/** Takes the mark off these Tasks, since git will not fast-forward over an edited file. */
export async function unmark(run: Run, tasks: readonly Task[]): Promise<void> {
  const { repository } = run.project;
  const isMarked = await sideBySide(tasks, ({ path }) => isOnlyMarked(repository, 'HEAD', path));
  const marked = tasks.flatMap(({ path }, at) => (isMarked[at] ? path : []));
  await restorePaths(repository, 'HEAD', marked, 'worktree');
}

/** A file that the user has edited since the Run began is theirs, and is left alone. */
export async function markFailed(run: Run, tasks: readonly Task[], outside?: OutsideSpec): Promise<void> {
  for (const { path, text } of tasks.filter(({ status }) => status !== 'failed')) {
    const file = outside?.fileOf(path) ?? join(run.project.repository.root, path);
    const current = readTextFile(file, path);
    if (!current || !isSameText(current.text, text)) continue;
    const marked = encodeText(withStatus(current.text, 'failed', path), current.encoding);
    run.record({ type: 'status-written', path: outside ? file : path, status: 'failed' });
    if (outside) writeAtomic(file, marked);
    else await replaceFile(run.project.repository, path, marked);
  }
}

/** Git may have converted the line ends. */
function isSameText(a: string, b: string): boolean {
  return a.replaceAll('\r\n', '\n') === b.replaceAll('\r\n', '\n');
}
