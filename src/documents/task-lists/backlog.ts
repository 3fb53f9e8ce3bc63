import { posix } from 'node:path';
import { parseFrontmatter, setFrontmatter, textOf } from '../frontmatter.ts';
import { describeFields, scalarsOf } from './json.ts';
import { outlineOfWhole, partsOf, tickWork } from './story.ts';
import { byNumber, type ListFile, type ListItem, paragraphs, type TaskList } from './task-list.ts';
import { isPersonLabel, meansDone, whyShelved } from './wording.ts';

/** What the rest of a Backlog.md folder says. */
export interface Board {
  /** Its columns, from `config.yml`. */
  statuses: string[];
  /** The names of the files of tasks that are done, and are not among those read. */
  finished: string[];
}

const PRIORITIES = ['high', 'medium', '', 'low'];
const DONE = 'Done';

/** Reads Backlog.md tasks in the order of its board: by `ordinal`, then priority, then id. */
export function readBacklog(files: readonly ListFile[], { statuses, finished }: Board): TaskList {
  const doneAs = statuses.find(isFinal) ?? statuses.findLast((status) => !whyShelved(status)) ?? DONE;
  const tasks = files.map((file) => ({ file, fields: parseFrontmatter(file.text, file.path).fields }));
  const ids = new Map(tasks.map(({ fields }) => [numberIn(textOf(fields.id)), textOf(fields.id)]));
  const gone = new Set(finished.map(numberIn));
  const idOf = (written: string): string[] => {
    const id = ids.get(numberIn(written));
    return id === undefined && gone.has(numberIn(written)) ? [] : [id ?? written];
  };
  const taken = new Set<string>();
  const ranked = tasks.map(({ file, fields }) => {
    const { references, documentation, modified_files } = fields;
    const { details, criteria } = partsOf(file, outlineOfWhole(file.text, file.path));
    const status = textOf(fields.status);
    // Branches that were merged may each have given out the same id.
    const id = taken.has(textOf(fields.id)) ? posix.parse(file.path).name : textOf(fields.id);
    taken.add(id);
    const item: ListItem = {
      id,
      text: textOf(fields.title).replace(/\s+/g, ' '),
      path: file.path,
      done: isDone(status, doneAs),
      details: paragraphs(details, describeFields({ references, documentation, modified_files })),
      criteria,
      needs: scalarsOf(fields.dependencies).flatMap(idOf),
      parent: scalarsOf(fields.parent_task_id ?? fields.parent).flatMap(idOf)[0],
      forPerson: scalarsOf(fields.labels).some(isPersonLabel),
      skip: /^draft$/i.test(status) ? 'it is a draft' : whyShelved(status),
    };
    const ordinal = Number(textOf(fields.ordinal) || Number.MAX_SAFE_INTEGER);
    return { item, ordinal, priority: PRIORITIES.indexOf(textOf(fields.priority).toLowerCase()) };
  });
  ranked.sort((a, b) => a.ordinal - b.ordinal || a.priority - b.priority || byNumber(a.item.id, b.item.id));
  const items = ranked.map(({ item }) => item);
  return { format: 'backlog', title: '', overview: '', order: 'declared', items, leftOut: [], doneAs };
}

export function tickBacklogTask(text: string, file: string, doneAs = DONE): string {
  if (isDone(textOf(parseFrontmatter(text, file).fields.status), doneAs)) return text;
  return setFrontmatter(tickWork(text, outlineOfWhole(text, file)), 'status', doneAs, file);
}

function isDone(status: string, doneAs: string): boolean {
  return status.toLowerCase() === doneAs.toLowerCase() || meansDone(status);
}

function isFinal(status: string): boolean {
  return meansDone(status) && !/review/i.test(status);
}

/** `7.1` for `task-7.1`, `BACK-007.01` and a file name that starts with either. */
function numberIn(name: string): string {
  return /\d+(?:\.\d+)*/.exec(name)?.[0].split('.').map(Number).join('.') ?? name;
}
