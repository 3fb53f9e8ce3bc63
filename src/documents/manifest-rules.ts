import { someOf } from '../system/text.ts';
import type { Manifest } from './manifest.ts';
import { type Block, blocksOf, plainLabel } from './markdown.ts';
import type { Problems } from './problem.ts';
import type { TaskType } from './task.ts';

/** The type of each Task whose file could be read. */
type Types = ReadonlyMap<string, TaskType>;

const COLUMNS = 'id|title|type|complexity|needs';

/** The table of Tasks in the manifest's body is optional, but must agree with the graph. */
export function checkTaskTable(blocks: readonly Block[], { nodes }: Manifest, types: Types, problems: Problems): void {
  const table = blocksOf(blocks, 'table').find(
    ({ header }) => header.slice(0, 5).map(plainLabel).join('|') === COLUMNS,
  );
  if (!table || nodes.length === 0) return;
  const unlisted = new Set(nodes.map(({ id }) => id));
  for (const { cells, line } of table.rows) {
    const id = cells[0]?.replace(/[*`]/g, '').trim() ?? '';
    const [listed, type] = [plainLabel(cells[2] ?? ''), types.get(id)];
    if (!unlisted.delete(id)) {
      problems.error(
        line,
        `the table's row "${id}" is repeated, or is not in the graph`,
        'Keep one row for each node.',
      );
    } else if (type && listed !== type) {
      problems.error(
        line,
        `the table gives "${id}" the type "${listed}", but its file says "${type}"`,
        'Make them agree.',
      );
    }
  }
  if (unlisted.size > 0) {
    problems.error(
      table.line,
      `the table has no row for ${someOf([...unlisted])}`,
      'Add the rows, or remove the table.',
    );
  }
}

/** A QA Task must be declared, and must come after every other Task. */
export function checkGateShape({ nodes, qa, qaLine }: Manifest, types: Types, problems: Problems): void {
  const gate = qa.kind === 'task' ? qa.id : undefined;
  for (const { id, line } of nodes.filter(({ id }) => types.get(id) === 'qa' && id !== gate)) {
    const fix = gate ? 'Give it another type: a Spec has one QA Task.' : `Set \`qa: ${id}\`, or give it another type.`;
    problems.error(line, `Task "${id}" has type qa, but is not the declared QA gate`, fix);
  }
  if (gate === undefined || nodes.length === 0) return;
  const node = nodes.find(({ id }) => id === gate);
  if (!node) {
    problems.error(qaLine, `\`qa\` names unknown Task "${gate}"`, "Set it to the QA Task's id, or to `declined`.");
    return;
  }
  if ((types.get(gate) ?? 'qa') !== 'qa') {
    problems.error(qaLine, `the QA gate "${gate}" has type ${types.get(gate)}`, `Set \`type: qa\` in ${node.file}.`);
  }
  const followers = nodes.filter(({ needs }) => needs.includes(gate));
  for (const { id, line } of followers) {
    problems.error(
      line,
      `Task "${id}" needs the QA Task, which must come last`,
      `Make "${gate}" need "${id}" instead.`,
    );
  }
  const needed = new Set([...nodes.flatMap(({ needs }) => needs), ...followers.map(({ id }) => id), gate]);
  const uncovered = nodes.map(({ id }) => id).filter((id) => !needed.has(id));
  if (uncovered.length > 0) {
    problems.error(
      node.line,
      `the QA Task "${gate}" does not depend on ${someOf(uncovered)}`,
      'Add those to its `needs`.',
    );
  }
}
