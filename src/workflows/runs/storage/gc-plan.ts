import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '../../../config/load.ts';
import { filesOfPatch, listPatches } from '../../../engine/held-patches.ts';
import { awaitsRecovery, isLive } from '../../../journal/liveness.ts';
import { readLines } from '../../../journal/reader.ts';
import { isRunId, runFiles } from '../../../journal/run-folder.ts';
import type { RunSummary } from '../../../journal/run-summary.ts';
import { listFolder } from '../../../system/files.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { poolFolder } from '../../../workspace/slots.ts';
import { type KeptFolder, listKeptFolders, sizeOf } from '../../../workspace/storage.ts';
import { surveyRuns } from '../find-runs.ts';
import { findResidue } from './residue.ts';
import type { Site } from './sites.ts';

export interface Removal {
  kind: 'payloads' | 'run' | 'orphan' | 'patch' | KeptFolder['kind'];
  path: string;
  bytes: number;
  /** The journal records that go with it. */
  rows?: number;
  folder?: KeptFolder;
  /** Other paths that go with it. */
  beside?: string[];
}

export interface GcPlan {
  repository: string;
  /** The folder of its workspaces. */
  pool: string;
  retentionMs: number;
  /** Runs that ended before this have expired. There is none where all are kept. */
  cutoff: Date | undefined;
  /** In the order in which they go: the agents' raw output first. */
  removals: Removal[];
  /** What is left alone on purpose, though it might have been expected to go. */
  spared: { path: string; why: string; failed?: boolean }[];
}

/** It changes nothing. */
export async function planGc(site: Site, invocation: Invocation): Promise<GcPlan> {
  const { root, repository, stateDir } = site;
  const config = loadConfig(repository?.root ?? root, invocation);
  const retentionMs = config.store.journal_retention;
  const cutoff = retentionMs > 0 ? new Date(Math.max(0, Date.now() - retentionMs)) : undefined;
  const pool = poolFolder(config.worktree.location, root);
  const plan: GcPlan = { repository: root, pool, retentionMs, cutoff, removals: [], spared: [] };
  const residue = await findResidue(site, config.worktree.location);
  const { runs, unreadable } = surveyRuns([stateDir]);

  for (const run of runs.toReversed()) planRun(plan, run, residue.has(run.id));
  for (const { id, error } of unreadable) plan.spared.push({ path: runFiles(stateDir, id).folder, why: error.message });
  plan.removals.push(...orphansOf(stateDir), ...expiredRejections(stateDir, cutoff));
  for (const folder of listKeptFolders(config.worktree.location, root)) planFolder(plan, folder, existsSync(root));
  plan.removals.sort((a, b) => Number(b.kind === 'payloads') - Number(a.kind === 'payloads'));
  return plan;
}

/** A Run that holds work keeps its journal, which tells how far that work got, and for a while its payloads. */
function planRun({ cutoff, removals, spared }: GcPlan, { id, stateDir, ended }: RunSummary, hasResidue: boolean): void {
  const files = runFiles(stateDir, id);
  if (!cutoff || !ended || isLive(files)) return;
  const holdsWork = hasResidue || awaitsRecovery(files);
  const hasExpired = Date.parse(ended.time) < cutoff.getTime();
  const payloads = sizeOf(files.payloads);
  if (payloads > 0 && (hasExpired || !holdsWork))
    removals.push({ kind: 'payloads', path: files.payloads, bytes: payloads });
  if (!hasExpired) return;
  if (holdsWork) spared.push({ path: files.folder, why: `it holds work; see \`roundfix reconcile ${id}\`` });
  else
    removals.push({
      kind: 'run',
      path: files.folder,
      bytes: sizeOf(files.folder) - payloads,
      rows: rowsOf(files.journal),
    });
}

function planFolder({ removals, spared }: GcPlan, folder: KeptFolder, hasProject: boolean): void {
  const { kind, state, folder: path } = folder;
  if (state === 'idle') removals.push({ kind, path, bytes: sizeOf(path), folder });
  else spared.push({ path, why: whySpared(folder, hasProject) });
}

function whySpared({ state, run = '' }: KeptFolder, hasProject: boolean): string {
  if (state === 'in-use') return 'it is in use';
  if (!hasProject) return 'it holds unsaved work, and its repository is gone; take what you want, then delete it';
  return isRunId(run)
    ? `it holds unsaved work; see \`roundfix reconcile ${run}\``
    : `it is open for \`${run}\`; add --discard to give it up`;
}

/** Folders in which no journal was ever begun. A Run takes its lock before it makes its folder. */
function orphansOf(stateDir: string): Removal[] {
  return listFolder(join(stateDir, 'runs')).flatMap((name) => {
    const files = runFiles(stateDir, name);
    const isFolder = lstatSync(files.folder, { throwIfNoEntry: false })?.isDirectory();
    if (!isFolder || isLive(files) || hasLine(files.journal)) return [];
    return { kind: 'orphan', path: files.folder, bytes: sizeOf(files.folder) };
  });
}

/** A held patch is never touched, however old: it waits for a person. */
function expiredRejections(stateDir: string, cutoff: Date | undefined): Removal[] {
  return listPatches(stateDir, undefined, () => {})
    .filter(({ state, time }) => state === 'rejected' && cutoff && Date.parse(time) < cutoff.getTime())
    .map((patch) => {
      const files = filesOfPatch(stateDir, patch);
      const bytes = files.reduce((total, file) => total + sizeOf(file), 0);
      return { kind: 'patch', path: patch.path, bytes, beside: files.filter((file) => file !== patch.path) };
    });
}

function hasLine(journal: string): boolean {
  const [first] = readLines(journal);
  return first !== undefined;
}

function rowsOf(journal: string): number {
  let rows = 0;
  for (const _ of readLines(journal)) rows++;
  return rows;
}
