import { statSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { diskSource } from '../../documents/file-source.ts';
import { judgeQaReport, type QaJudgement } from '../../documents/qa-eligibility.ts';
import { findNewestReport } from '../../documents/qa-report.ts';
import { ifExists } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';

/** Judges one report, or the newest of a Spec whose folder, or `qa` folder, is given. */
export async function acceptReport({ cwd }: Invocation, written: string): Promise<QaJudgement> {
  const source = diskSource(cwd);
  const path = resolve(cwd, written);
  if (!ifExists(() => statSync(path))?.isDirectory()) return judgeQaReport(source, relative(cwd, path));
  const folder = basename(path) === 'qa' ? dirname(path) : path;
  return judgeQaReport(source, await findNewestReport(source, relative(cwd, folder)));
}
