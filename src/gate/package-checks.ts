import { folderInTree } from '../toolchains/folder.ts';
import { matcherOf } from '../toolchains/globs.ts';
import { type PackageCheck, splitChecks } from '../toolchains/infer-check.ts';
import { readLog } from './check-log.ts';
import { isRedAllowed, type Judging, requestFor } from './judging.ts';
import type { BaselineResult, Check } from './request.ts';
import type { CommandRun } from './sample.ts';
import type { GateSetting } from './sampler.ts';

/** Takes the repository check, which workflows know as one line, apart into the check of each package. */
export class PackageChecks {
  /** The first answer for a line stands, so that no landing changes what a Run's checks are. */
  private readonly known = new Map<string, Promise<PackageCheck[]>>();

  constructor(private readonly setting: Pick<GateSetting, 'objects' | 'root' | 'config'>) {}

  partsOf(line: string, treeish: string): Promise<PackageCheck[]> {
    const parts = this.known.get(line) ?? this.find(line, treeish);
    this.known.set(line, parts);
    return parts;
  }

  /** The same for a check, which stays whole unless it is one line. */
  async split(check: Check, treeish: string): Promise<{ check: Check; optional?: boolean }[]> {
    const [line, ...more] = check.commands;
    if (line === undefined || more.length > 0) return [{ check }];
    return (await this.partsOf(line, treeish)).map(({ run, optional }) => ({ check: { commands: [run] }, optional }));
  }

  private async find(line: string, treeish: string): Promise<PackageCheck[]> {
    const { objects, root, config } = this.setting;
    if (!line.includes(' && ') && config.verification.checks.length === 0) return [{ run: line }];
    return splitChecks(await folderInTree(objects, treeish, root), config, line);
  }
}

/** The parts that the work may break, and those that it has to mend. Work that changes nothing is judged by all. */
export async function partsToRun(request: Judging): Promise<PackageCheck[]> {
  const { changes, checks, policy, results, entryTree } = request;
  const needsMending = async (part: PackageCheck): Promise<boolean> =>
    policy.expect !== 'red' &&
    !isRedAllowed(checks) &&
    (await results.known(entryTree, { commands: [part.run] }))?.color === 'red' &&
    !(await isExcused(request, part));
  const parts: PackageCheck[] = [];
  for (const part of request.repositoryChecks) {
    const matches = part.paths && changes.length > 0 ? await matcherOf(part.paths) : undefined;
    if (!matches || changes.some(({ path }) => matches(path)) || (await needsMending(part))) parts.push(part);
  }
  return parts;
}

/** `absent`: this machine cannot run it, or it has no tests. `broken`: it fails without a test failing. */
export type Trouble = 'absent' | 'broken';

const NOT_INSTALLED = /^\S*python[\d.]*: No module named \w+$|^bundler: command not found|^Could not find .* gems?\b/m;

/** Why a check that failed says nothing of its package; undefined where its tests ran, and some failed. */
export async function troubleWith(failure: CommandRun): Promise<Trouble | undefined> {
  const { exitCode, install, log } = failure;
  if (install || exitCode === 126 || exitCode === 127 || NOT_INSTALLED.test(readLog(log, 2 ** 16).text))
    return 'absent';
  const testReport = (await import('./test-report.ts')).testReportOf(failure);
  if (!testReport?.loaded) return 'broken';
  return testReport.failed > 0 ? undefined : testReport.passed > 0 ? 'broken' : 'absent';
}

/** Whether a part that nobody asked for failed only because it cannot run here. */
export async function isAbsent(optional: boolean | undefined, failure: CommandRun | undefined): Promise<boolean> {
  return optional === true && failure !== undefined && (await troubleWith(failure)) === 'absent';
}

export interface PartResult {
  result: BaselineResult;
  /** Only an optional part has any. */
  trouble?: Trouble;
}

/** The one result that speaks for all the parts: the worst of those that bind. */
export function worstOf(parts: readonly PartResult[], strict = false): BaselineResult {
  const binds = ({ trouble }: PartResult): boolean =>
    !trouble || (strict && (trouble === 'broken' || parts.every((each) => each.trouble === 'absent')));
  const results = parts.filter(binds).map(({ result }) => result);
  const [worst] = ['unrunnable', 'red', 'flaky'].flatMap((kind) => results.filter((each) => each.kind === kind));
  const leftOut = parts.flatMap((part) => (binds(part) || !('command' in part.result) ? [] : part.result));
  return { ...(worst ?? { kind: 'green' }), ...(leftOut.length > 0 && { leftOut }) };
}

/** Whether a part's failure says nothing against the work, since it did not get to its tests before it either. */
export async function isExcused(request: Judging, { run, optional }: PackageCheck): Promise<boolean> {
  if (!optional) return false;
  const check = { commands: [run] };
  const [failure] = (await request.results.once(requestFor(request, check, 'before'))).failures;
  const trouble = failure && (await troubleWith(failure));
  return trouble === 'absent' || (trouble === 'broken' && request.policy.tampering !== 'repair');
}
