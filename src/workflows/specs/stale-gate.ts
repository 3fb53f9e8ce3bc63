import { posix } from 'node:path';
import { type FileSource, treeSource } from '../../documents/file-source.ts';
import { MANIFEST, readManifest } from '../../documents/manifest.ts';
import { Problems } from '../../documents/problem.ts';
import { findNewestReport } from '../../documents/qa-report.ts';
import { qaTaskOf, type Spec, type Task } from '../../documents/spec.ts';
import { git } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { RoundfixError } from '../../system/errors.ts';
import { shellQuote } from '../../system/text.ts';

/** A settled QA gate whose result no longer speaks for its Spec. */
interface StaleGate {
  gate: Task;
  cause: 'not completed' | 'added after the QA Report';
  dependencies: string[];
}

export function isSettled({ status }: Task): boolean {
  return status === 'completed' || status === 'failed';
}

export async function findStaleGate(
  spec: Spec,
  source: FileSource,
  repository: Repository | undefined,
  revision = 'HEAD',
): Promise<StaleGate | undefined> {
  const gate = qaTaskOf(spec);
  if (!gate || !isSettled(gate)) return undefined;
  const others = spec.tasks.filter((task) => task !== gate);
  const unfinished = others.filter(({ status }) => status !== 'completed').map(({ id }) => id);
  if (unfinished.length > 0) return { gate, cause: 'not completed', dependencies: unfinished };
  const report = await findNewestReport(source, spec.folder);
  const seen = report && repository && (await tasksWhenWritten(repository, revision, spec.folder, report));
  const added = seen ? others.filter(({ id }) => !seen.has(id)) : [];
  if (added.length === 0) return undefined;
  return { gate, cause: 'added after the QA Report', dependencies: added.map(({ id }) => id) };
}

export function staleGateRefusal({ slug }: Spec, { gate, cause, dependencies }: StaleGate): RoundfixError {
  const because = `these dependencies ${cause === 'not completed' ? 'are' : 'were'} ${cause}: ${dependencies.join(', ')}`;
  return new RoundfixError('preflight', `QA gate result is invalidated for Task "${gate.id}" because ${because}`, {
    file: gate.path,
    hint: `Reopen the gate with \`roundfix reopen --spec ${shellQuote(slug)}\`.`,
  });
}

/** The graph's ids in the commit that last wrote `report`; undefined where history cannot tell. */
async function tasksWhenWritten(
  repository: Repository,
  revision: string,
  folder: string,
  report: string,
): Promise<Set<string> | undefined> {
  const args = ['--literal-pathspecs', 'rev-list', '-1', revision, '--', report];
  const { text: commit } = await git(repository, args, { expect: [0, 128] });
  const problems = new Problems(posix.join(folder, MANIFEST));
  const manifest = await problems.attempt(async () => {
    const found = commit ? await treeSource(repository.objects, commit).read(problems.file) : undefined;
    return found && readManifest(found.text, problems);
  });
  return manifest && problems.errors.length === 0 ? new Set(manifest.nodes.map(({ id }) => id)) : undefined;
}
