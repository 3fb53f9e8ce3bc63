import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import { diskSource } from '../../documents/file-source.ts';
import { MARKDOWN } from '../../documents/markdown.ts';
import { located } from '../../documents/problem.ts';
import { type Board, readBacklog } from '../../documents/task-lists/backlog.ts';
import { COMPOZY_INDEX, COMPOZY_TASK, readCompozy } from '../../documents/task-lists/compozy.ts';
import { GSD_PLAN, readGsd, summaryOf } from '../../documents/task-lists/gsd.ts';
import { scalarsOf } from '../../documents/task-lists/json.ts';
import { ralphName } from '../../documents/task-lists/ralph.ts';
import { type FolderFormat, folderFormatOf, readList } from '../../documents/task-lists/read-list.ts';
import { readStories } from '../../documents/task-lists/story.ts';
import { byNumber, type ListFile, type TaskList } from '../../documents/task-lists/task-list.ts';
import { readTextFile } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists, isInside, listFolder } from '../../system/files.ts';
import { isRecord } from '../../system/is-record.ts';
import { describeStrays, SAVE_AS_UTF8 } from '../../system/stray-bytes.ts';
import { someOf } from '../../system/text.ts';
import { parseYaml } from '../../system/yaml.ts';

export interface ListSource {
  list: TaskList;
  /** The list's file or folder: from the repository's top where it lies inside, and absolute otherwise. */
  path: string;
  inside: boolean;
  /** What the list is called, going by where it is. */
  name: string;
  warnings: string[];
}

const USUAL_NAMES = ['tasks.md', 'tasks.json', 'prd.json', 'issues.jsonl', 'todo.md', 'plan.md', 'prd.md'];
const USUAL_PLACES = ['tasks/tasks.json', '.taskmaster/tasks/tasks.json'];
const SAYS_NOTHING = /^(?:tasks|specs?|docs|implementation|phases|\..*)$/i;

/** Finds the list that `typed` means, detects its format and reads it. */
export async function readListSource(typed: string, cwd: string, root: string, tag?: string): Promise<ListSource> {
  const reader = new ListReader(root);
  const { found, list } = await reader.readAt(locate(typed, cwd), typed, tag);
  if (tag !== undefined && list.format !== 'task-master') {
    throw new RoundfixError('usage', `--tag is for Task Master, and this is a ${list.format} list`, {
      hint: 'Run it again without --tag.',
    });
  }
  const path = reader.shown(found);
  const own = statSync(found).isDirectory() ? basename(found) : basename(path, extname(path));
  const names = [
    list.tag === 'master' ? '' : list.tag,
    list.format === 'ralph' && ralphName(reader.read(found).text, path),
    list.format === 'beads' && 'beads',
    list.format === 'cursor' ? own.replace(/(?:[_-][0-9a-f]{8})?\.plan$/, '') : own,
    basename(dirname(path)),
  ];
  const name = names.find((one) => one && !SAYS_NOTHING.test(one)) || 'tasks';
  return { list, path, inside: isInside(root, found), name, warnings: [...reader.warnings] };
}

class ListReader {
  readonly warnings = new Set<string>();

  constructor(private readonly root: string) {}

  shown(path: string): string {
    return isInside(this.root, path) ? relative(this.root, path) || '.' : path;
  }

  read(file: string): ListFile {
    const path = this.shown(resolve(this.root, file));
    const found = readTextFile(resolve(this.root, file), path);
    const stray = describeStrays(found?.encoding.strays ?? []);
    if (stray) this.warnings.add(located({ file: path, ...stray, fix: SAVE_AS_UTF8 }));
    return { path, text: found?.text ?? '' };
  }

  async readAt(found: string, typed: string, tag?: string): Promise<{ found: string; list: TaskList }> {
    if (!statSync(found).isDirectory()) {
      const file = this.read(found);
      const format = folderFormatOf(file);
      return { found, list: format ? this.readFiles(format, [file]) : readList(file, tag) };
    }
    const names = listFolder(found);
    const [usual] = USUAL_NAMES.flatMap((wanted) => names.filter((name) => name.toLowerCase() === wanted));
    // An import may have put its own Task files beside a `tasks.md`.
    if (holdsCompozy(found) && !usual?.toLowerCase().startsWith('tasks.')) {
      for (const name of names.filter((one) => COMPOZY_TASK.test(one))) this.read(join(found, name));
      return { found, list: await readCompozy(diskSource(this.root), this.shown(found)) };
    }
    const named = USUAL_PLACES.find((place) => existsSync(join(found, place))) ?? usual;
    const list = named === undefined ? this.readFolder(found) : undefined;
    if (list) return { found, list };
    const documents = names.filter((name) => MARKDOWN.test(name));
    const name = named ?? (documents.length === 1 ? documents[0] : undefined);
    if (name !== undefined) return this.readAt(realpathSync(join(found, name)), typed, tag);
    throw new RoundfixError(
      'preflight',
      `${typed} holds no tasks.md, tasks.json or task_NN.md, nor stories or GSD plans`,
      {
        hint: `Name the list's own file${documents.length > 0 ? `, such as one of ${someOf(documents, 3)}` : ''}.`,
      },
    );
  }

  /** GSD's plans, Backlog.md's tasks or BMAD's stories. */
  private readFolder(folder: string): TaskList | undefined {
    const plans = gsdPlansUnder(folder);
    const place = existsSync(join(folder, 'tasks')) ? join(folder, 'tasks') : folder;
    const paths = plans.length > 0 ? plans : filesIn(place, MARKDOWN);
    const files = paths.map((path) => this.read(path)).map((file) => ({ ...file, format: folderFormatOf(file) }));
    const format = files.find((file) => file.format)?.format;
    if (!format) return undefined;
    const list = this.readFiles(
      format,
      files.filter((file) => file.format === format),
    );
    const others = files.filter((file) => file.format !== format && !/^readme\./i.test(basename(file.path)));
    const why = `it is not in the ${format} format`;
    return { ...list, leftOut: others.map(({ path }) => ({ id: basename(path), text: 'another file', why })) };
  }

  private readFiles(format: FolderFormat, files: readonly ListFile[]): TaskList {
    const folder = dirname(resolve(this.root, files[0]?.path ?? ''));
    if (format === 'story') return readStories(files);
    if (format === 'backlog') return readBacklog(files, this.boardOf(folder, files.length === 1));
    const hasSummary = (path: string): boolean => existsSync(resolve(this.root, summaryOf(path)));
    const plans = files.map((file) => ({ ...file, hasSummary: hasSummary(file.path) }));
    return readGsd(plans, gsdPlansUnder(dirname(folder)).filter(hasSummary));
  }

  private boardOf(tasks: string, isOneTask: boolean): Board {
    const config = this.read(join(tasks, '../config.yml'));
    const { value } = parseYaml(config.text, config.path);
    const isDone = (path: string): boolean => /^status: *["']?done\b/im.test(readTextFile(path)?.text ?? '');
    const neighbours = isOneTask ? filesIn(tasks, MARKDOWN).filter(isDone) : [];
    const finished = [...filesIn(join(tasks, '../completed'), MARKDOWN), ...neighbours].map((path) => basename(path));
    return { statuses: isRecord(value) ? scalarsOf(value.statuses) : [], finished };
  }
}

function locate(typed: string, cwd: string): string {
  const path = ifExists(() => realpathSync(resolve(cwd, typed)));
  if (path === undefined) {
    throw new RoundfixError('preflight', `${typed} does not exist`, { hint: 'Name a task list or its folder.' });
  }
  const partOfFolder = basename(path) === COMPOZY_INDEX || COMPOZY_TASK.test(basename(path));
  return partOfFolder && holdsCompozy(dirname(path)) ? dirname(path) : path;
}

function holdsCompozy(folder: string): boolean {
  return listFolder(folder).some((name) => COMPOZY_TASK.test(name));
}

/** `folder` is one phase, all phases, or `.planning`. */
function gsdPlansUnder(folder: string): string[] {
  const phases = basename(folder) === 'phases' ? folder : join(folder, 'phases');
  const phased = filesIn(phases, /^\d/).flatMap((phase) => filesIn(phase, GSD_PLAN));
  return phased.length > 0 ? phased : filesIn(folder, GSD_PLAN);
}

function filesIn(folder: string, pattern: RegExp): string[] {
  const names = listFolder(folder).filter((name) => pattern.test(name));
  return names.sort(byNumber).map((name) => join(folder, name));
}
