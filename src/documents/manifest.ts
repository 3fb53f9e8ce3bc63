import { RoundfixError } from '../system/errors.ts';
import { isRecord } from '../system/is-record.ts';
import { someOf } from '../system/text.ts';
import { bodyOffset, type Fields, type Frontmatter, listOf, parseFrontmatter, textOf } from './frontmatter.ts';
import type { Problems } from './problem.ts';
import { relativePath } from './relative-path.ts';
import { findCycles } from './task-order.ts';

export const MANIFEST = '_tasks.md';
export const MANIFEST_SCHEMA = 'spec-tasks/v1';
export const MAX_TASKS = 10_000;
const NODE_ID = /^ {0,32}(?:- +)?id:|[{,] {0,8}"?id"?:/gm;

export interface ManifestNode {
  id: string;
  /** Relative to the Spec's folder. */
  file: string;
  needs: string[];
  line: number;
}

export type QaGate = { kind: 'none' } | { kind: 'declined'; reason: string } | { kind: 'task'; id: string };

export interface Manifest {
  nodes: ManifestNode[];
  qa: QaGate;
  qaLine: number;
  /** Slugs of the Specs that must be delivered first. */
  requires: string[];
}

/** Reads the frontmatter of `_tasks.md`. What is wrong goes to `problems`, and is left out of the graph. */
export function readManifest(text: string, problems: Problems): Manifest {
  // Parsing a graph that is far too large would take long, and much memory.
  requireFewTasks(text.slice(0, bodyOffset(text, problems.file)).match(NODE_ID)?.length ?? 0, problems.file);
  const frontmatter = parseFrontmatter(text, problems.file);
  const { fields, lineOf, present } = frontmatter;
  if (!present) {
    problems.error(
      1,
      'this file does not start with frontmatter',
      'Put `schema` and `graph` between two `---` lines at its top.',
    );
    return { nodes: [], qa: { kind: 'none' }, qaLine: 1, requires: [] };
  }
  if (textOf(fields.schema).toLowerCase() !== MANIFEST_SCHEMA) {
    const found = fields.schema == null ? 'there is no `schema`' : `the schema is ${JSON.stringify(fields.schema)}`;
    problems.error(
      lineOf(['schema']),
      `${found}; expected "${MANIFEST_SCHEMA}"`,
      `Set \`schema: ${MANIFEST_SCHEMA}\`.`,
    );
  }
  const qa = readGate(frontmatter, problems);
  const requires = listOf(fields.requires);
  if (!requires)
    problems.error(lineOf(['requires']), '`requires` is not a list of slugs', 'Write `requires: [other-spec]`.');
  const nodes = withSoundNeeds(readNodes(frontmatter, problems), problems);
  return { nodes, qa, qaLine: lineOf(['qa']), requires: requires ?? [] };
}

export function requireFewTasks(count: number, file: string): void {
  if (count <= MAX_TASKS) return;
  throw new RoundfixError('preflight', `${count} Tasks are more than the limit of 10,000 Tasks per Spec`, {
    file,
    hint: 'Split them over several Specs.',
  });
}

function readGate({ fields, lineOf }: Frontmatter, problems: Problems): QaGate {
  const [qa, reason] = [textOf(fields.qa), textOf(fields.qa_reason)];
  if (qa.toLowerCase() === 'declined') {
    if (!reason) problems.error(lineOf(['qa']), '`qa: declined` has no reason', 'Add `qa_reason: <why>`.');
    return { kind: 'declined', reason };
  }
  if ('qa' in fields && !qa) {
    problems.error(lineOf(['qa']), '`qa` is empty', "Set it to the QA Task's id or to `declined`, or remove it.");
  }
  if ('qa_reason' in fields) {
    problems.error(lineOf(['qa_reason']), '`qa_reason` goes only with `qa: declined`', 'Remove `qa_reason`.');
  }
  return qa ? { kind: 'task', id: qa } : { kind: 'none' };
}

function readNodes({ fields, lineOf }: Frontmatter, problems: Problems): ManifestNode[] {
  const listed = isRecord(fields.graph) && Array.isArray(fields.graph.nodes) ? fields.graph.nodes : [];
  requireFewTasks(listed.length, problems.file);
  if (listed.length === 0) {
    const fix = 'List each as `{id, file, needs}` under `graph.nodes`.';
    problems.error(lineOf(['graph', 'nodes']), 'the graph has no Tasks', fix);
  }
  const nodes = new Map<string, ManifestNode>();
  const owners = new Map<string, string>();
  for (const [index, written] of listed.entries()) {
    const node = readNode(isRecord(written) ? written : {}, lineOf(['graph', 'nodes', index]), problems);
    if (!node) continue;
    const owner = owners.get(node.file);
    if (nodes.has(node.id)) problems.error(node.line, `duplicate Task id "${node.id}"`, 'Give each Task its own id.');
    else if (owner)
      problems.error(node.line, `"${owner}" and "${node.id}" share ${node.file}`, 'Give each Task its own file.');
    else nodes.set(node.id, node);
    owners.set(node.file, node.id);
  }
  return [...nodes.values()];
}

function readNode(written: Fields, line: number, problems: Problems): ManifestNode | undefined {
  const [id, name, needs] = [textOf(written.id), textOf(written.file), listOf(written.needs)];
  const file = relativePath(name);
  for (const key of Object.keys(written).filter((key) => !['id', 'file', 'needs'].includes(key))) {
    problems.warn(line, `"${key}" is ignored in a node`, 'A node has `id`, `file` and `needs`.');
  }
  if (!needs) problems.error(line, `the needs of "${id}" are not a list of ids`, 'Write `needs: [task_01]`.');
  if (!id || !name) {
    problems.error(line, `this node has no ${id ? 'file' : 'id'}`, 'Give every node an `id` and a `file`.');
  } else if (/\p{Cc}/u.test(id)) {
    problems.error(line, `the id ${JSON.stringify(id)} holds a control character`, 'Use an id such as task_01.');
  } else if (file === undefined) {
    problems.error(line, `${name} is outside the Spec's folder`, `Move the Task's file beside ${MANIFEST}.`);
  } else return { id, file, needs: [...new Set(needs)], line };
  return undefined;
}

function withSoundNeeds(written: readonly ManifestNode[], problems: Problems): ManifestNode[] {
  const lines = new Map(written.map(({ id, line }) => [id, line]));
  const known = someOf([...lines.keys()]);
  const nodes = written.map((node) => {
    for (const need of node.needs.filter((id) => !lines.has(id))) {
      problems.error(
        node.line,
        `Task "${node.id}" needs unknown Task "${need}"`,
        `Remove it, or name one of ${known}.`,
      );
    }
    return { ...node, needs: node.needs.filter((id) => lines.has(id)) };
  });
  for (const cycle of findCycles(nodes)) {
    const shown = cycle.length > 12 ? [...cycle.slice(0, 6), '…', ...cycle.slice(-5)] : cycle;
    problems.error(
      lines.get(cycle[0] ?? ''),
      `the graph has a cycle: ${shown.join(' -> ')}`,
      'Remove one of those needs.',
    );
  }
  return nodes;
}
