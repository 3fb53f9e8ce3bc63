import { diskSource } from '../../src/documents/file-source.ts';
import { parseTask } from '../../src/documents/task.ts';
import { importedSpec } from '../../src/documents/task-lists/imported-spec.ts';
import { sourceTicks } from '../../src/documents/task-lists/source-ticks.ts';
import { groupItems } from '../../src/documents/task-lists/task-graph.ts';
import { readListSource } from '../../src/workflows/specs/import-source.ts';
import { Scratch } from '../support/scratch.ts';

/** What an import makes of these files, with no repository and no process. */
export async function importOf(typed, listFiles, folder = new Scratch().write(listFiles)) {
  const { list, path, name, warnings } = await readListSource(typed, folder.dir, folder.dir);
  const { groups, leftOut } = groupItems(list, path);
  const { tasks: planned, files } = importedSpec(list, groups, { slug: 'list', path, verification: ['true'] });
  const tasks = planned.map((task) => ({ ...task, ...parseTask(files.get(`${task.id}.md`), task.id) }));
  const tick = async (title) => {
    const task = tasks.find((one) => one.title === title);
    folder.write(Object.fromEntries(await sourceTicks(task, diskSource(folder.dir), new Date(0))));
  };
  return { format: list.format, name, warnings, tasks, files, leftOut, folder, tick };
}
