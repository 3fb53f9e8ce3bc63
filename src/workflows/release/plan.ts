import { openProject } from '../../engine/project.ts';
import { git } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { someOf } from '../../system/text.ts';
import { IMPACTS } from './classify.ts';
import { decideRelease, type ManualImpact, type ReleasePlan } from './decide.ts';
import { readRange } from './range.ts';

export interface ReleaseRequest {
  from?: string;
  to?: string;
  impact?: string;
  reason?: string;
}

/** Proposes the next version from committed history. It writes nothing and reads no config. */
export async function planRelease(invocation: Invocation, request: ReleaseRequest): Promise<ReleasePlan> {
  const manual = manualImpact(request);
  const repository = await openCleanRepository(invocation);
  return decideRelease(await readRange(repository, request.from, request.to ?? 'HEAD'), manual);
}

export async function openCleanRepository(invocation: Invocation): Promise<Repository> {
  const { repository } = await openProject(invocation);
  const { text } = await git(repository, ['status', '--porcelain', '--untracked-files=normal']);
  if (text === '') return repository;
  const paths = text.split('\n').map((line) => line.slice(3));
  throw new RoundfixError('preflight', `a release plan needs a clean tree, and these have changed: ${someOf(paths)}`, {
    hint: 'Commit or remove them, then run `roundfix release plan` again.',
  });
}

function manualImpact(request: ReleaseRequest): ManualImpact | undefined {
  if (request.impact === undefined && request.reason === undefined) return undefined;
  const impact = IMPACTS.find((known) => known === request.impact);
  const reason = request.reason?.trim();
  if (impact && reason) return { impact, reason };
  const unknown = !impact && request.impact !== undefined;
  throw new RoundfixError(
    'usage',
    unknown ? `unknown impact "${request.impact}"` : '--impact and --reason go together',
    {
      hint: `roundfix release plan --impact <${IMPACTS.join('|')}> --reason <text>`,
    },
  );
}
