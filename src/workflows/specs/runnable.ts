import type { FileSource } from '../../documents/file-source.ts';
import type { Spec, Task } from '../../documents/spec.ts';
import { PRD, readStanding, SUPERSESSION } from '../../documents/spec-standing.ts';
import type { Repository } from '../../git/repository.ts';
import { RoundfixError } from '../../system/errors.ts';
import { shellQuote } from '../../system/text.ts';
import { findStaleGate, staleGateRefusal } from './stale-gate.ts';

/** Refuses a Spec that is superseded, is not active, or has a stale QA gate, as `commit` has it. */
export async function requireRunnable(
  repository: Repository,
  commit: string,
  spec: Spec,
  source: FileSource,
): Promise<void> {
  const { slug, folder } = spec;
  const { status, supersededBy } = await readStanding(source, folder);
  if (supersededBy !== undefined) {
    throw new RoundfixError('preflight', `Spec "${slug}" is superseded by "${supersededBy}"`, {
      file: `${folder}/${SUPERSESSION}`,
      hint: `Run that Spec instead, and put this one away with \`roundfix archive ${shellQuote(slug)}\`.`,
    });
  }
  if (status !== 'active') {
    throw new RoundfixError('preflight', `status "${status}" is not active`, {
      file: `${folder}/${PRD}`,
      hint: 'Set `status: active` once the Spec is ready to be built.',
    });
  }
  const stale = await findStaleGate(spec, source, repository, commit);
  if (stale) throw staleGateRefusal(spec, stale);
}

/** Whether a command is still the one that `templates/spec/` puts in a new Task. */
export function isPlaceholder(command: string): boolean {
  return command.startsWith('echo "Replace this with ');
}

/** No work could pass the template's command, so no agent is paid to try. */
export function refusePlaceholders(tasks: readonly Task[]): void {
  for (const { path, written } of tasks) {
    const placeholder = written.find(({ command }) => isPlaceholder(command));
    if (!placeholder) continue;
    throw new RoundfixError('preflight', "this Task still has the template's Verification", {
      file: path,
      line: placeholder.line,
      hint: 'Replace it with a command that exits 0 only once the Task is done.',
    });
  }
}
