import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import { diskSource } from '../../documents/file-source.ts';
import { COMPOZY_INDEX, COMPOZY_TASK, readCompozy } from '../../documents/task-lists/compozy.ts';
import { readMarkdownList } from '../../documents/task-lists/markdown-list.ts';
import type { TaskList } from '../../documents/task-lists/task-list.ts';
import { readTaskMaster } from '../../documents/task-lists/task-master.ts';
import { readTextFile } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists, isInside, listFolder } from '../../system/files.ts';

export interface ListSource {
  list: TaskList;
  /** The list's file or folder: from the repository's top where it lies inside, and absolute otherwise. */
  path: string;
  inside: boolean;
  /** What the list is called, going by where it is. */
  name: string;
}

const USUAL_NAMES = ['tasks.md', 'tasks.json', 'todo.md', 'plan.md', 'prd.md'];
const TASK_MASTER_FILES = ['tasks/tasks.json', '.taskmaster/tasks/tasks.json'];
const SAYS_NOTHING = /^(?:tasks|specs?|docs|implementation|\..*)$/i;

/** Finds the list that `typed` means, detects its format and reads it. */
export async function readListSource(typed: string, cwd: string, root: string, tag?: string): Promise<ListSource> {
  const found = locate(typed, cwd);
  const inside = isInside(root, found);
  const path = inside ? relative(root, found) || '.' : found;
  const list = statSync(found).isDirectory() ? await readCompozy(diskSource(root), path) : readFile(found, path, tag);
  if (tag !== undefined && list.format !== 'task-master') {
    throw new RoundfixError('usage', `--tag is for Task Master, and this is a ${list.format} list`, {
      hint: 'Run it again without --tag.',
    });
  }
  const names = [list.tag === 'master' ? '' : (list.tag ?? ''), basename(path, extname(path)), basename(dirname(path))];
  if (list.format === 'compozy') names[1] = basename(found);
  return { list, path, inside, name: names.find((name) => name && !SAYS_NOTHING.test(name)) ?? 'tasks' };
}

function readFile(file: string, shown: string, tag: string | undefined): TaskList {
  const text = readTextFile(file, shown)?.text ?? '';
  const json = extname(file).toLowerCase() === '.json' || text.trimStart().startsWith('{"');
  return json ? readTaskMaster(text, shown, tag) : readMarkdownList(text, shown);
}

/** A list's file, or a Compozy list's folder. */
function locate(typed: string, cwd: string): string {
  const path = ifExists(() => realpathSync(resolve(cwd, typed)));
  if (path === undefined) {
    throw new RoundfixError('preflight', `${typed} does not exist`, { hint: 'Name a task list or its folder.' });
  }
  const holdsCompozy = (folder: string): boolean => listFolder(folder).some((name) => COMPOZY_TASK.test(name));
  if (!statSync(path).isDirectory()) {
    const partOfFolder = basename(path) === COMPOZY_INDEX || COMPOZY_TASK.test(basename(path));
    return partOfFolder && holdsCompozy(dirname(path)) ? dirname(path) : path;
  }
  const names = listFolder(path);
  const [usual] = USUAL_NAMES.flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted));
  // An import may have put its own Task files beside a `tasks.md`.
  if (holdsCompozy(path) && !usual?.toLowerCase().startsWith('tasks.')) return path;
  const documents = names.filter((name) => /\.(?:md|markdown)$/i.test(name));
  const taskMaster = TASK_MASTER_FILES.find((name) => ifExists(() => statSync(join(path, name))));
  const name = taskMaster ?? usual ?? (documents.length === 1 ? documents[0] : undefined);
  if (name !== undefined) return realpathSync(join(path, name));
  throw new RoundfixError('preflight', `${typed} holds no tasks.md, tasks.json or task_NN.md`, {
    hint: "Name the list's own file.",
  });
}
