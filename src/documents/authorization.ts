import { posix } from 'node:path';
import { isRecord } from '../system/is-record.ts';
import { isCalendarDate } from '../system/time.ts';
import { parseYaml } from '../system/yaml.ts';
import type { FileSource } from './file-source.ts';
import { type Fields, listOf, parseFrontmatter, textOf } from './frontmatter.ts';
import { blocksOf, parseMarkdown, section } from './markdown.ts';
import { Problems } from './problem.ts';
import { relativePath } from './relative-path.ts';

export const AUTHORIZATION = '_authorization.md';
const OPERATIONS = ['implement', 'commit', 'push', 'pull_request', 'merge', 'release'] as const;

export type Operation = (typeof OPERATIONS)[number];

interface Grant {
  /** The Governed Paths that a Task may change, the outputs of sanctioned regeneration among them. */
  paths: string[];
  operations: Operation[];
  /** Tasks that may start while the repository check is red. */
  preconditionRepairs: string[];
}

interface Refusal {
  /** The key at fault, or `contradictory`, `malformed_record` or `unreadable_record`. */
  code: string;
  detail: string;
}

/** What a Spec's record allows. `unresolved` is a Spec with no record. */
export type Authorization = { path: string } & (
  | ({ outcome: 'granted' } & Grant)
  | ({ outcome: 'refused' | 'unresolved' } & Refusal)
);

/** To be frozen, `source` must be a commit from before any agent's work. */
export async function readAuthorization(source: FileSource, specFolder: string): Promise<Authorization> {
  const path = posix.join(specFolder, AUTHORIZATION);
  const problems = new Problems(path);
  const read = await problems.attempt(async () => {
    const text = (await source.read(path))?.text;
    return text === undefined ? undefined : readRecord(text, path, posix.basename(specFolder));
  });
  const [error] = problems.errors;
  if (error) return { path, outcome: 'refused', code: 'malformed_record', detail: error.message };
  if (!read) return { path, outcome: 'unresolved', code: 'unreadable_record', detail: 'there is no such record' };
  return 'code' in read ? { path, outcome: 'refused', ...read } : { path, outcome: 'granted', ...read };
}

/** Why the record does not permit all of `operations`; undefined where it does. */
export function operationRefusal(authorization: Authorization, operations: readonly Operation[]): string | undefined {
  const granted = authorization.outcome === 'granted';
  const lacking = operations.find((operation) => !granted || !authorization.operations.includes(operation));
  const detail = granted ? '' : `: ${authorization.detail}`;
  return lacking && `authorization operation "${lacking}" is not permitted by record "${authorization.path}"${detail}`;
}

/** Why a Task's commit may not change these Governed Paths; undefined where it may. */
export function pathRefusal(authorization: Authorization, governed: readonly string[]): string | undefined {
  if (governed.length === 0) return undefined;
  const bounded = new Set(authorization.outcome === 'granted' ? authorization.paths : []);
  const outside = governed.filter((path) => !bounded.has(path));
  const refusal = operationRefusal(authorization, ['implement', 'commit']);
  if (refusal) return `${governed.join(', ')} may not change: ${refusal}`;
  return outside.length > 0
    ? `${outside.join(', ')} may not change: not in the paths of ${authorization.path}`
    : undefined;
}

function readRecord(text: string, file: string, slug: string): Grant | Refusal {
  const { fields, present } = parseFrontmatter(text, file);
  if (!present) return { code: 'malformed_record', detail: 'it does not start with frontmatter' };
  const refusal = approvalRefusal(fields, slug);
  if (refusal) return refusal;

  const paths = exactPaths(fields.paths);
  if (!paths)
    return { code: 'paths', detail: '`paths` must list files once each, from the top, with no globs or `..`' };
  // A record that bounds files and names no operations is there for Tasks to use.
  const named = listOf(fields.operations ?? ['implement', 'commit'])?.map((name) => name.toLowerCase());
  const operations = OPERATIONS.filter((operation) => named?.includes(operation));
  if (operations.length !== named?.length) {
    return { code: 'operations', detail: `\`operations\` may list each of ${OPERATIONS.join(', ')} once` };
  }
  const preconditionRepairs = listOf(fields.precondition_repairs);
  if (!preconditionRepairs)
    return { code: 'precondition_repairs', detail: '`precondition_repairs` must list Task ids' };
  const outputs = regeneratedPaths(text, file);
  if (!outputs) {
    return { code: 'sanctioned_regeneration', detail: 'a regeneration needs a `command`, and exact `outputs` if any' };
  }
  return { paths: [...paths, ...outputs], operations, preconditionRepairs };
}

function approvalRefusal(fields: Fields, slug: string): Refusal | undefined {
  const [status, granted] = [textOf(fields.status).toLowerCase(), textOf(fields.granted)];
  if (status === 'proposed' && granted)
    return { code: 'contradictory', detail: 'it is proposed, yet has a `granted` date' };
  if (status !== 'approved') return { code: 'status', detail: `its status is "${status}", not "approved"` };
  if (!isCalendarDate(granted)) return { code: 'granted', detail: '`granted` must be a date, as YYYY-MM-DD' };
  if (!textOf(fields.action)) return { code: 'action', detail: '`action` must say what was approved' };
  const consuming = listOf(fields.consuming)?.flatMap((slugs) => slugs.split(',').map((name) => name.trim()));
  return consuming?.includes(slug) ? undefined : { code: 'consuming', detail: `\`consuming\` does not name ${slug}` };
}

function exactPaths(value: unknown): string[] | undefined {
  const written = listOf(value);
  const exact = written?.flatMap((path) =>
    /[*?[{}<>]|(?:^|\/)\.\.(?:\/|$)/.test(path) ? [] : (relativePath(path) ?? []),
  );
  return new Set(exact).size === written?.length ? exact : undefined;
}

function regeneratedPaths(text: string, file: string): string[] | undefined {
  const fences = blocksOf(section(parseMarkdown(text, file), 'Sanctioned regeneration') ?? [], 'code');
  const outputs = fences
    .filter(({ language }) => /^ya?ml$/.test(language))
    .flatMap((fence) => parseYaml(fence.text, file, fence.line + 1).value)
    .map((entry) => (isRecord(entry) && textOf(entry.command) ? exactPaths(entry.outputs) : undefined));
  return outputs.every((paths) => paths !== undefined) ? outputs.flat() : undefined;
}
