import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { git } from '../../git/git.ts';
import { withoutGitLocation } from '../../git/repository.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { type Installation, type Release, thisInstallation } from './installation.ts';
import { isNewer, newestRelease } from './newest.ts';
import { replaceInstallation } from './replace.ts';

interface UpgradeRequest {
  check: boolean;
  from?: string;
}

export interface UpgradeReport {
  schema: 'roundfix/upgrade/v1';
  status: 'upgraded' | 'available' | 'current' | 'no-releases';
  source: string;
  current: Release;
  newest?: Release;
}

export async function upgrade(caller: Invocation, request: UpgradeRequest): Promise<UpgradeReport> {
  const invocation = { ...caller, env: withoutGitLocation(caller.env) };
  const ours = thisInstallation();
  const url = sourceUrl(ours, request.from, invocation.cwd);
  const current = { version: ours.version, commit: ours.commit };
  const report = { schema: 'roundfix/upgrade/v1', source: url, current } as const;
  const clone = { cwd: mkdtempSync(join(tmpdir(), 'roundfix-upgrade-')), env: invocation.env };
  try {
    await git(clone, ['clone', '--quiet', '--bare', '--', url, '.'], {
      signal: invocation.signal,
      supervision: 'family',
    });
    const newest = await newestRelease(clone, url);
    if (!newest) return { ...report, status: 'no-releases' };
    if (!(await isNewer(clone, newest, current))) return { ...report, status: 'current', newest };
    if (request.check) return { ...report, status: 'available', newest };
    await replaceInstallation(invocation, ours, { url, commit: newest.commit, clone: clone.cwd });
    return { ...report, status: 'upgraded', newest };
  } finally {
    rmSync(clone.cwd, { recursive: true, force: true });
  }
}

function sourceUrl(ours: Installation, from: string | undefined, cwd: string): string {
  const url = (from ?? ours.url)?.replace(/^git\+/, '');
  if (!url) {
    throw new RoundfixError('preflight', 'this copy has no record of where it came from', {
      hint: 'Name its repository: `roundfix upgrade --from <git url>`.',
    });
  }
  const path = resolve(from ? cwd : ours.folder, url);
  return existsSync(path) ? path : url;
}
