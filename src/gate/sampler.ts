import { join, relative } from 'node:path';
import { Semaphore } from 'async-mutex';
import type { Config } from '../config/schema.ts';
import { writeSnapshot } from '../git/commits.ts';
import type { ObjectStore } from '../git/objects.ts';
import { treeOf } from '../git/trees.ts';
import { type Environment, runProcess, shell } from '../system/process.ts';
import type { Secret } from '../system/secrets.ts';
import { threeDigits } from '../system/text.ts';
import { checkScriptsAt } from '../toolchains/check-scripts.ts';
import type { Checkout, InstallFailure, Workspace, Workspaces } from '../workspace/workspace.ts';
import { openCensus } from './census.ts';
import { CheckLog } from './check-log.ts';
import type { CheckEvent } from './request.ts';
import { type CommandRun, type Sample, type SampleRequest, TEMPORARY_FAILURE } from './sample.ts';

export interface GateSetting {
  objects: ObjectStore;
  workspaces: Workspaces;
  config: Config;
  runFolder: string;
  signal: AbortSignal;
  /** Extra variables for checks. */
  env: Environment;
  /** The values that no proposal may hold. */
  secrets?(): Promise<readonly Secret[]>;
  onEvent(event: CheckEvent): void;
  /** Gives the tree that the checks run on in place of a judged one, where their scripts are not that tree's to define. */
  checkedAs?(tree: string): Promise<string>;
}

interface Take extends SampleRequest {
  retry?: number;
  exclusive?: boolean;
}

/** Runs checks for real, each sample on a pristine checkout, within the Run's Verification capacity. */
export class Sampler {
  private readonly capacity: Semaphore;

  constructor(private readonly setting: GateSetting) {
    this.capacity = new Semaphore(setting.config.verification.concurrency);
  }

  async take(request: SampleRequest, retry?: number): Promise<Sample> {
    const sample = await this.queue({ ...request, retry });
    const temporary = sample.failures.some((run) => run.exitCode === TEMPORARY_FAILURE && !run.timedOut);
    return temporary ? this.queue({ ...request, retry: 1, exclusive: true }) : sample;
  }

  private queue(take: Take): Promise<Sample> {
    this.setting.signal.throwIfAborted();
    this.report(take, { phase: 'waiting' });
    const leaseAndRun = async (): Promise<Sample> => {
      this.setting.signal.throwIfAborted();
      const workspace = await this.setting.workspaces.lease('check');
      try {
        const runs = await this.runCheck(workspace, take);
        return { runs, failures: runs.filter(failed), env: workspace.env };
      } finally {
        workspace.release();
      }
    };
    return this.capacity.runExclusive(leaseAndRun, take.exclusive ? this.setting.config.verification.concurrency : 1);
  }

  private async runCheck(workspace: Workspace, take: Take): Promise<CommandRun[]> {
    const uninstallable = await workspace.checkout(await this.checkoutFor(take));
    this.report(take, { phase: 'started' });
    if (uninstallable) return [this.recordInstallFailure(take, uninstallable)];
    const { commands, independent } = take.check;
    const runs: CommandRun[] = [];
    for (const command of commands) {
      const run = await this.runCommand(workspace, take, command, !take.more && runs.length === commands.length - 1);
      runs.push(run);
      if (run.timedOut || (failed(run) && !independent)) break;
    }
    return runs;
  }

  private async checkoutFor({ base, tree: judged, committed }: Take): Promise<Checkout> {
    const { objects, checkedAs } = this.setting;
    const tree = (await checkedAs?.(judged)) ?? judged;
    if (tree === (await treeOf(objects, base))) return { base };
    return committed ? { base: await writeSnapshot(objects, tree, [base], 'chore: proposed change') } : { base, tree };
  }

  private async runCommand(workspace: Workspace, take: Take, command: string, last: boolean): Promise<CommandRun> {
    const { config, signal, env } = this.setting;
    const census = await openCensus(workspace.cwd, command, config.verification.report);
    const stem = this.logStem(take);
    const log = new CheckLog(stem);
    const started = Date.now();
    const { code, timedOut } = await runProcess({
      ...workspace.confine(shell(census.line), { role: 'check' }),
      cwd: workspace.cwd,
      env: { ...workspace.env, ...env, ROUNDFIX_BASE: take.base },
      timeoutMs: Math.min(config.verification.timeout, take.timeoutMs ?? Infinity),
      signal,
      onOutput: (chunk) => log.write(chunk),
    }).finally(() => log.close());
    // The attempt's own name is kept for the command that decides it.
    if (code === 0 && !timedOut && !last) log.rename(`${stem}-passed`);
    const run = { command, exitCode: timedOut ? 124 : code, timedOut, log: log.path, durationMs: Date.now() - started };
    this.reportRun(take, run);
    return { ...run, written: await census.written(), selective: await this.readsBase(take.tree, command) };
  }

  private async readsBase(tree: string, command: string): Promise<boolean> {
    const { callees } = await checkScriptsAt(this.setting.objects, tree, command);
    return [command, ...callees.map(({ body }) => body)].some((text) => text?.includes('ROUNDFIX_BASE'));
  }

  private recordInstallFailure(take: Take, { command, output }: InstallFailure): CommandRun {
    const log = new CheckLog(this.logStem(take));
    log.write(Buffer.from(output));
    log.close();
    const run = { command, exitCode: 1, timedOut: false, log: log.path, install: true };
    this.reportRun(take, run);
    return run;
  }

  private logStem({ subject, corner, retry }: Take): string {
    const attempt = `attempt-${subject.attempt}${corner === 'after' ? '' : `-${corner}`}`;
    const name = `batch-${threeDigits(subject.batch)}-${subject.attempt === 0 ? 'probe' : attempt}`;
    return join(this.setting.runFolder, 'verification', retry ? `${name}-retry-${retry}` : name);
  }

  private reportRun(take: Take, run: CommandRun): void {
    const { command, exitCode, timedOut, durationMs } = run;
    const log = relative(this.setting.runFolder, run.log);
    const phase = failed(run) ? 'failed' : 'command-passed';
    this.report(take, { phase, command, exitCode, timedOut: timedOut || undefined, log, durationMs });
  }

  private report(take: Take, step: Pick<CheckEvent, 'phase'> & Partial<CheckEvent>): void {
    const { subject, corner, retry, exclusive } = take;
    this.setting.onEvent({ ...subject, corner, retry, exclusive, ...step });
  }
}

function failed(run: CommandRun): boolean {
  return run.exitCode !== 0;
}
