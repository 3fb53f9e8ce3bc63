import { posix } from 'node:path';
import type { TextEncoding } from '../system/decode-text.ts';
import { describeStrays, SAVE_AS_UTF8, strayIn } from '../system/stray-bytes.ts';
import { shellQuote } from '../system/text.ts';
import type { ContextEntry } from './context-section.ts';
import type { FileSource } from './file-source.ts';
import { MANIFEST, type ManifestNode, type QaGate, readManifest } from './manifest.ts';
import { checkGateShape, checkTaskTable } from './manifest-rules.ts';
import { parseMarkdown } from './markdown.ts';
import { type Problem, Problems, refusalFor } from './problem.ts';
import { readTask, type TaskDocument } from './task.ts';
import { dependencyOrder } from './task-order.ts';
import type { WrittenCommand } from './verification-section.ts';

export interface Task extends TaskDocument {
  id: string;
  /** Its file, from the repository's top. */
  path: string;
  needs: string[];
  /** How its file is saved; `encodeText` writes an edit back the same way. */
  encoding: TextEncoding;
}

export interface Spec {
  slug: string;
  /** From the repository's top, with no closing slash. */
  folder: string;
  /** In dependency order. */
  tasks: Task[];
  qa: QaGate;
  requires: string[];
  /** The manifest's and every Task's. */
  warnings: Problem[];
}

/** Reads the Spec in `folder`, or refuses it with its first error. */
export async function loadSpec(source: FileSource, folder: string): Promise<Spec> {
  const { spec, errors } = await readSpec(source, folder);
  const [first, ...others] = errors;
  if (!first) return spec;
  const more = `\n\`roundfix spec check ${shellQuote(spec.slug)}\` lists this and ${others.length} more.`;
  throw refusalFor({ ...first, fix: first.fix + (others.length > 0 ? more : '') });
}

/** All of a Spec's errors at once. Where there are any, `spec` holds only the Tasks that could be read and ordered. */
export async function readSpec(source: FileSource, folder: string): Promise<{ spec: Spec; errors: Problem[] }> {
  const problems = new Problems(posix.join(folder, MANIFEST));
  const slug = posix.basename(folder);
  const read = await problems.attempt(async () => {
    const found = await source.read(problems.file);
    if (found) {
      checkStrays(found.encoding, [], problems);
      return { manifest: readManifest(found.text, problems), blocks: parseMarkdown(found.text, problems.file) };
    }
    problems.error(undefined, 'the Task graph is missing', 'Write it; `roundfix spec new <slug>` makes an example.');
    return undefined;
  });
  if (!read) {
    return {
      spec: { slug, folder, tasks: [], qa: { kind: 'none' }, requires: [], warnings: [] },
      errors: problems.errors,
    };
  }

  const { manifest, blocks } = read;
  const files = await Promise.all(manifest.nodes.map((node) => readNodeFile(source, folder, node)));
  const tasks = new Map(files.flatMap(({ task }) => (task ? [[task.id, task]] : [])));
  const sound = files.flatMap(({ task, problems }) => (task && problems.errors.length === 0 ? [task] : []));
  const types = new Map(sound.map(({ id, type }) => [id, type]));
  checkTaskTable(blocks, manifest, types, problems);
  checkGateShape(manifest, types, problems);

  const all = [problems, ...files.map((file) => file.problems)];
  const ordered = dependencyOrder(manifest.nodes).flatMap(({ id }) => tasks.get(id) ?? []);
  const { qa, requires } = manifest;
  return {
    spec: { slug, folder, tasks: ordered, qa, requires, warnings: all.flatMap(({ warnings }) => warnings) },
    errors: all.flatMap(({ errors }) => errors),
  };
}

export function qaTaskOf({ tasks }: Spec): Task | undefined {
  return tasks.find(({ type }) => type === 'qa');
}

async function readNodeFile(
  source: FileSource,
  folder: string,
  { id, file, needs }: ManifestNode,
): Promise<{ task?: Task; problems: Problems }> {
  const path = posix.join(folder, file);
  const problems = new Problems(path);
  const task = await problems.attempt(async () => {
    const found = await source.read(path);
    if (!found) {
      problems.error(
        undefined,
        `the file of Task "${id}" is missing`,
        `Write it, or correct its name in ${MANIFEST}; letter case counts.`,
      );
      return undefined;
    }
    const document = readTask(found.text, problems);
    checkStrays(found.encoding, document.written, problems);
    return { ...document, title: document.title || id, id, path, needs, encoding: found.encoding };
  });
  return { task, problems };
}

function checkStrays({ strays }: TextEncoding, commands: readonly WrittenCommand[], problems: Problems): void {
  const warning = describeStrays(strays);
  if (warning) problems.warn(warning.line, warning.message, SAVE_AS_UTF8);
  for (const { line } of commands.filter(({ command }) => strayIn(command, strays))) {
    problems.error(line, 'this command holds a byte that is not UTF-8', SAVE_AS_UTF8);
  }
}

/** The Context entries that a Task may change: all but its instructions. */
export function pathsToChange({ context }: TaskDocument): ContextEntry[] {
  return context.filter(({ kind }) => kind !== 'instruction');
}
