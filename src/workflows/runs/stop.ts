import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { loadConfig } from '../../config/load.ts';
import { OWNER_DIED } from '../../journal/liveness.ts';
import { runFiles } from '../../journal/run-folder.ts';
import { type RunSummary, readRunSummary } from '../../journal/run-summary.ts';
import { endOwner } from '../../system/end-owner.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import { readOwner } from '../../system/lock.ts';
import { poolFolders } from '../../workspace/location.ts';
import { recover } from './recover.ts';

interface StopRequest {
  force: boolean;
  /** The user's word that an owner on another host, which we cannot see, is gone. */
  ownerIsGone: boolean;
}

export interface StopResult {
  action: 'requested' | 'force-stopped' | 'stopped';
  run: RunSummary;
}

export async function stopRun(invocation: Invocation, run: RunSummary, request: StopRequest): Promise<StopResult> {
  const { id, stateDir } = run;
  const written = run.isUnclosed ? undefined : run.ended;
  if (written?.outcome === 'Stopped') return { action: 'stopped', run };
  if (written) {
    const hint = `\`roundfix runs show ${id}\` shows how it went.`;
    throw new RoundfixError('preflight', `Run ${id} has already reached ${written.outcome}`, { hint });
  }
  if (!run.ended && !request.force) {
    writeFileSync(runFiles(stateDir, id).stopRequest, `${new Date().toISOString()}\n`);
    return { action: 'requested', run };
  }

  await removeOwner(invocation, run, request);
  const reason = run.ended ? 'it was stopped after its owner died' : 'it was stopped by force';
  await recover(run, invocation, { ...OWNER_DIED, outcome: 'Stopped', reason });
  return { action: run.ended ? 'stopped' : 'force-stopped', run: readRunSummary(stateDir, id) ?? run };
}

async function removeOwner(invocation: Invocation, run: RunSummary, request: StopRequest): Promise<void> {
  const {
    id,
    started: { owner },
  } = run;
  if (await endOwner(owner)) return;
  const isElsewhere = owner.host !== hostname();
  if (isElsewhere && request.ownerIsGone) return removeLocks(invocation, run);
  throw new RoundfixError('failed', `the exit of Run ${id} (pid ${owner.pid} on ${owner.host}) could not be proven`, {
    hint: isElsewhere
      ? `Stop it on that host. If you know that it is gone, run \`roundfix stop ${id} --force --owner-identity-unreadable\`.`
      : 'Some of its processes are still there. End them as the user who owns them, then run this again.',
  });
}

/** Those on its workspaces go too, or the edits in them could never be rescued. */
function removeLocks(invocation: Invocation, { id, stateDir, started: { owner } }: RunSummary): void {
  const root = dirname(stateDir);
  const pools = poolFolders(loadConfig(root, invocation).worktree.location, root);
  for (const folder of [dirname(runFiles(stateDir, id).lock), ...pools]) {
    const files = ifExists(() => readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile())) ?? [];
    for (const { name } of files) if (readOwner(join(folder, name))?.token === owner.token) rmSync(join(folder, name));
  }
}
