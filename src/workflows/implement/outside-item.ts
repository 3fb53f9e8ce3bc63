import { readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Task } from '../../documents/spec.ts';
import { wordingOf } from '../../documents/task.ts';
import type { Candidate, WorkItem } from '../../engine/work-item.ts';
import { readFileAt, type TreeEdits } from '../../git/trees.ts';
import { listFiles } from '../../system/list-files.ts';
import { isAtOrUnder } from '../../system/tree-paths.ts';
import type { OutsideSpec } from './outside-spec.ts';
import type { SpecJob } from './spec-job.ts';

const LARGEST_FILE = 4 * 2 ** 20;

/** `item` for a Spec that git does not hold. Its agent finds a copy of the Spec, of which nothing is committed. */
export function withSpecOutside(job: SpecJob, task: Task, item: WorkItem): WorkItem {
  const { outside } = job.plan;
  if (!outside) return item;
  const { run } = job;
  const isQa = task.type === 'qa';
  const documents = documentsOf(outside);
  const inCopy = (path: string): boolean => isAtOrUnder(outside.copy, path);
  const file = posix.relative(outside.copy, task.path);
  /** The Task's file as it is to be written, by the tree of its proposal. */
  const taskFiles = new Map<string, Uint8Array>();
  const onto = run.landing.tip;

  const note = async ({ proposal, tree, changes }: Candidate): Promise<void> => {
    const files = { [file]: Buffer.from(taskFiles.get(proposal.tree) ?? task.text).toString('base64') };
    for (const { path } of changes.filter((change) => inCopy(change.path))) {
      const content = await readFileAt(run.project.repository.objects, tree, path);
      if (content) files[posix.relative(outside.copy, path)] = content.toString('base64');
    }
    const commits = !isQa && changes.length > 0;
    outside.note({
      task: task.id,
      file,
      asks: wordingOf(task),
      onto: commits ? onto : run.landing.tip,
      commits,
      files,
    });
  };
  const { setting, frozen, keepBooks, commit, shortfall } = item;
  // It is changed in place: its checks are a getter, since a Task may bring the repository its first.
  return Object.assign<WorkItem, Partial<WorkItem>>(item, {
    shown: [...documents.keys()],
    setting: async (earlier) => new Map([...documents, ...((await setting?.(earlier)) ?? [])]),
    frozen: (change) => (!isQa && inCopy(change.path)) || Boolean(frozen?.(change)),
    async keepBooks(proposal, merged) {
      const books = new Map(await keepBooks?.(proposal, merged));
      const own = books.get(task.path);
      if (own instanceof Uint8Array) taskFiles.set(proposal.tree, own);
      books.delete(task.path);
      return books;
    },
    // A QA Report belongs to the Spec, so that work is held and never committed.
    commit: isQa || !commit ? undefined : (candidate) => note(candidate).then(() => commit(candidate)),
    shortfall: (candidate) => note(candidate).then(() => shortfall?.(candidate)),
  });
}

/** Earlier QA Reports are left out, so that none of them is taken for this work's. */
function documentsOf({ folder, copy }: OutsideSpec): TreeEdits {
  const isWanted = (name: string): boolean =>
    !/^(?:qa|reviews)\/|(?:^|\/)\./.test(name) && statSync(join(folder, name)).size <= LARGEST_FILE;
  const names = listFiles(folder).filter(isWanted);
  return new Map(names.map((name) => [posix.join(copy, name), readFileSync(join(folder, name))]));
}
