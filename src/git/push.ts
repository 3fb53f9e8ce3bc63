import { oneLine } from '../system/text.ts';
import { type RemoteBranch, remoteTip } from './fetch.ts';
import { type GitPlace, git } from './git.ts';

export interface Push extends RemoteBranch {
  commit: string;
  /** Asks whether the remote would take it, and changes nothing. */
  dryRun?: boolean;
  signal?: AbortSignal;
}

type PushResult =
  | { kind: 'pushed' }
  /** The remote said no: the push is no fast-forward, or a rule or a hook of its own refused it. */
  | { kind: 'refused'; why: string }
  /** The remote was not reached, or did not let us in. */
  | { kind: 'failed'; why: string };

/** Creates or fast-forwards one branch on a remote. It never forces. */
export async function pushFastForward(place: GitPlace, push: Push): Promise<PushResult> {
  const { remote, branch, commit, dryRun, signal } = push;
  const flags = ['--porcelain', '--no-follow-tags', ...(dryRun ? ['--dry-run', '--no-verify'] : [])];
  const { code, text, stderr } = await git(place, ['push', ...flags, '--', remote, `${commit}:refs/heads/${branch}`], {
    expect: 'any',
    supervision: 'family',
    signal,
  });
  if (code === 0) return { kind: 'pushed' };

  const said = stderr.split('\n').filter((line) => !line.startsWith('hint:'));
  const refusal = text.split('\n').find((line) => line.startsWith('!\t'));
  const why = oneLine([refusal?.split('\t')[2] ?? '', ...said].join(' '));
  if (refusal?.includes('rejected]')) return { kind: 'refused', why };
  // The connection may have dropped after the remote took the push.
  const arrived = !dryRun && (await remoteTip(place, push, signal).catch(() => undefined)) === commit;
  return arrived ? { kind: 'pushed' } : { kind: 'failed', why };
}
