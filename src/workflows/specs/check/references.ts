import { posix } from 'node:path';
import type { FileSource } from '../../../documents/file-source.ts';
import { blocksOf, parseMarkdown, plainLabel } from '../../../documents/markdown.ts';
import { Problems } from '../../../documents/problem.ts';
import type { Task } from '../../../documents/spec.ts';
import { ancestorsOf } from '../../../system/tree-paths.ts';
import { placesNaming } from '../mentions.ts';
import type { SpecStore } from '../spec-store.ts';
import { findingOf, type Place, type SpecProblem } from './problem.ts';

const REFERENCE_INDEX = 'references/_index.md';

/** Context paths of unfinished Tasks that neither exist nor are created by a Task. */
export async function checkContextPaths(source: FileSource, tasks: readonly Task[]): Promise<SpecProblem[]> {
  const entries = tasks.flatMap((task) => task.context.map((entry) => ({ task, ...entry })));
  const created = new Set(
    entries.filter(({ kind }) => kind === 'creates').flatMap(({ path }) => [...ancestorsOf(path), path]),
  );
  const wanted = entries.filter(({ task, path }) => task.status !== 'completed' && !created.has(path));
  const found = await Promise.all(wanted.map(({ path }) => source.exists(path)));
  return wanted
    .filter((_, index) => !found[index])
    .map(({ task, path, line }) =>
      unresolved(
        task.id,
        path,
        { path: task.path, line },
        'Correct the path, or label it `creates:` if the Task makes it.',
      ),
    );
}

/** The `path` column of the index of adopted sources is relative to the index. */
export async function checkReferenceIndex(source: FileSource, folder: string): Promise<SpecProblem[]> {
  const index = posix.join(folder, REFERENCE_INDEX);
  const problems = new Problems(index);
  const blocks = await problems.attempt(async () => parseMarkdown((await source.read(index))?.text ?? '', index));
  const findings = problems.errors.map((error) => findingOf('SC-DOCUMENT-INVALID', 'error', error));
  for (const { header, rows } of blocksOf(blocks ?? [], 'table')) {
    const column = header.map(plainLabel).indexOf('path');
    for (const { cells, line } of column < 0 ? [] : rows) {
      const cell = cells[column] ?? '';
      const path = /\]\(([^()#]*)/.exec(cell)?.[1] ?? cell.replaceAll('`', '');
      if ((await source.exists(posix.join(index, '..', path))) || (await source.exists(path))) continue;
      findings.push(
        unresolved('the reference index', path, { path: index, line }, 'Correct the path, or remove the row.'),
      );
    }
  }
  return findings;
}

export async function checkPins(store: SpecStore, folder: string, among?: readonly string[]): Promise<SpecProblem[]> {
  return (await placesNaming(store, folder, among)).map((place) => ({
    code: 'SC-SPEC-PATH-PINNED',
    severity: 'error',
    summary: `${place.path} names ${folder}, which moves when the Spec is archived`,
    where: [place],
    fix: 'Keep what it needs outside the Spec.',
  }));
}

function unresolved(subject: string, path: string, place: Place, fix: string): SpecProblem {
  const summary = `${subject} names ${path}, which does not exist`;
  return { code: 'SC-REF-UNRESOLVED', severity: 'error', summary, where: [place], fix };
}
