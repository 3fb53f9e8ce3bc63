import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Semaphore } from 'async-mutex';
import type { Config } from '../config/schema.ts';
import { writeSnapshot } from '../git/commits.ts';
import type { ObjectStore } from '../git/objects.ts';
import { treeOf } from '../git/trees.ts';
import { runProcess, shell } from '../system/process.ts';
import { conceal, type Secret } from '../system/secrets.ts';
import { oneLine, threeDigits } from '../system/text.ts';
import { checkScriptsAt } from '../toolchains/check-scripts.ts';
import { runOnce } from '../toolchains/run-once.ts';
import { runInstall } from '../workspace/dependencies/run-install.ts';
import type { Checkout, InstallFailure, Workspace, Workspaces } from '../workspace/workspace.ts';
import { NAMING_VARIABLES, openCensus } from './census.ts';
import { CheckLog } from './check-log.ts';
import { CheckOutput } from './check-output.ts';
import { lostPort, takeAlone } from './lost-port.ts';
import type { CheckEvent } from './request.ts';
import { type CommandRun, type Sample, type SampleRequest, TEMPORARY_FAILURE } from './sample.ts';

export interface GateSetting {
  objects: ObjectStore;
  /** The user's checkout. */
  root: string;
  workspaces: Workspaces;
  config: Config;
  runFolder: string;
  signal: AbortSignal;
  /** Untracked paths of the checkout that checks get, though nobody named them. */
  extra?: readonly string[];
  /** The values that no proposal may hold. */
  secrets?(): Promise<readonly Secret[]>;
  onEvent(event: CheckEvent): void;
  /** Told, now and then, the last line that a running check has printed. */
  onOutput?(item: string, line: string): void;
  note?(text: string, item?: string): void;
  /** Ends what agents that are not in a turn have left running. */
  stopIdleAgents?(): Promise<void>;
  /** Gives the tree that the checks run on in place of a judged one, where their scripts are not that tree's to define. */
  checkedAs?(tree: string): Promise<string>;
}

interface Take extends SampleRequest {
  retry?: number;
  exclusive?: boolean;
}

/** How long a command may be silent after it says that it watches. A wrong guess costs a restart, and then a verdict. */
const QUIET_MS = { unknown: 3000, watches: 60_000 };

/** Runs checks for real, each sample on a pristine checkout, within the Run's Verification capacity. */
export class Sampler {
  private readonly capacity: Semaphore;
  /** How each command behaves, once that has been seen. One that watches is given `CI=true`. */
  private readonly habits = new Map<string, 'ends' | 'watches'>();
  /** The commands that speak of a port in use even when they pass. */
  private readonly mentionPorts = new Set<string>();
  /** Workspaces that stay leased for the samples that are `queued`. */
  private readonly handedOn: Workspace[] = [];
  private queued = 0;

  constructor(private readonly setting: GateSetting) {
    this.capacity = new Semaphore(setting.config.verification.concurrency);
  }

  async take(request: SampleRequest, retry?: number): Promise<Sample> {
    const { config, signal, note, stopIdleAgents } = this.setting;
    const { item } = request.subject;
    let sample = await this.queue({ ...request, retry });
    for (let watcher = this.newWatcherIn(sample); watcher; watcher = this.newWatcherIn(sample)) {
      this.habits.set(watcher, 'watches');
      note?.(`\`${oneLine(watcher, 120)}\` stayed to watch for changes, so it is now run with CI=true`);
      sample = await this.queue({ ...request, retry });
    }
    if (lostPort(sample)) {
      const retake = async (): Promise<Sample> => {
        await stopIdleAgents?.();
        return this.queue({ ...request, retry: 1, exclusive: true });
      };
      const onWait = (): void =>
        note?.('a port that the check needs is taken, so it waits until it can run alone', item);
      sample = await takeAlone({ config, signal, retake, onWait });
    }
    const temporary = sample.failures.some((run) => run.exitCode === TEMPORARY_FAILURE && !run.timedOut);
    return temporary ? this.queue({ ...request, retry: 1, exclusive: true }) : sample;
  }

  private newWatcherIn({ failures }: Sample): string | undefined {
    return failures.find(({ watched }) => watched === 'untold')?.command;
  }

  private queue(take: Take): Promise<Sample> {
    this.setting.signal.throwIfAborted();
    this.report(take, { phase: 'waiting' });
    this.queued++;
    const weight = take.exclusive ? this.setting.config.verification.concurrency : 1;
    return this.capacity.runExclusive(() => this.leaseAndRun(take), weight);
  }

  private async leaseAndRun(take: Take): Promise<Sample> {
    let workspace = this.handedOn.pop();
    this.queued--;
    try {
      this.setting.signal.throwIfAborted();
      workspace ??= await this.setting.workspaces.lease('check');
      const runs = await this.runCheck(workspace, take);
      const sample = { runs, failures: runs.filter(failed), env: workspace.env };
      // One that was deleted has lost its lock too.
      if (this.queued > this.handedOn.length && existsSync(workspace.cwd)) {
        this.handedOn.push(workspace);
        workspace = undefined;
      }
      return sample;
    } finally {
      workspace?.release();
    }
  }

  private async runCheck(workspace: Workspace, take: Take): Promise<CommandRun[]> {
    const { commands, independent } = take.check;
    const uninstallable = await workspace.checkout({
      ...(await this.checkoutFor(take)),
      check: commands,
      extra: this.setting.extra,
    });
    this.report(take, { phase: 'started' });
    if (uninstallable) return [this.recordInstallFailure(take, uninstallable)];
    const unreset = await this.reset(workspace);
    if (unreset) return [{ ...this.recordInstallFailure(take, unreset), reset: true }];
    const runs: CommandRun[] = [];
    for (const command of commands) {
      const run = await this.runCommand(workspace, take, command, !take.more && runs.length === commands.length - 1);
      runs.push(run);
      if (run.timedOut || (failed(run) && !independent)) break;
    }
    return runs;
  }

  private async reset(workspace: Workspace): Promise<InstallFailure | undefined> {
    const { config, signal } = this.setting;
    const { reset: command, bootstrap_timeout: timeoutMs } = config.worktree;
    return command ? runInstall(workspace, { folder: '.', command }, { timeoutMs, signal }) : undefined;
  }

  private async checkoutFor({ base, tree: judged, committed }: Take): Promise<Checkout> {
    const { objects, checkedAs } = this.setting;
    const tree = (await checkedAs?.(judged)) ?? judged;
    if (tree === (await treeOf(objects, base))) return { base };
    return committed ? { base: await writeSnapshot(objects, tree, [base], 'chore: proposed change') } : { base, tree };
  }

  private async runCommand(workspace: Workspace, take: Take, command: string, last: boolean): Promise<CommandRun> {
    const census = await openCensus(workspace.cwd, command, this.setting.config.verification.report);
    const stem = this.logStem(take);
    const log = new CheckLog(stem);
    const started = Date.now();
    const line = runOnce(census.line, workspace.cwd);
    const ending = await this.execute(workspace, take, { command, line }, log).finally(() => log.close());
    // The attempt's own name is kept for the command that decides it.
    if (ending.exitCode === 0 && !last) log.rename(`${stem}-passed`);
    const run = { command, ...ending, log: log.path, durationMs: Date.now() - started };
    this.reportRun(take, run);
    return { ...run, written: await census.written(), selective: await this.readsBase(take.tree, command) };
  }

  private async execute(
    workspace: Workspace,
    take: Take,
    { command, line }: { command: string; line: string },
    log: CheckLog,
  ): Promise<Pick<CommandRun, 'exitCode' | 'timedOut' | 'watched' | 'lostPort'>> {
    const { config, signal, onOutput } = this.setting;
    const secrets = (await this.setting.secrets?.()) ?? [];
    const habit = this.habits.get(command);
    const watching = new AbortController();
    const output = new CheckOutput({
      onLine: (text) => onOutput?.(take.subject.item, conceal(text, secrets)),
      watching: habit === 'ends' ? undefined : { quietMs: QUIET_MS[habit ?? 'unknown'], stop: () => watching.abort() },
    });
    const exit = await runProcess({
      ...workspace.confine(shell(line), { role: 'check' }),
      cwd: workspace.cwd,
      env: {
        ...NAMING_VARIABLES,
        ...workspace.env,
        ROUNDFIX_BASE: take.base,
        ...(habit === 'watches' && { CI: 'true' }),
      },
      timeoutMs: Math.min(config.verification.timeout, take.timeoutMs ?? Infinity),
      signal: AbortSignal.any([signal, watching.signal]),
      onOutput(chunk) {
        log.write(chunk);
        output.take(chunk);
      },
    })
      .catch((error: unknown) => (watching.signal.aborted && !signal.aborted ? undefined : Promise.reject(error)))
      .finally(() => output.close());
    if (!exit) return { exitCode: 124, timedOut: true, watched: habit ? 'despite-ci' : 'untold' };
    if (exit.timedOut) return { exitCode: 124, timedOut: true };
    this.habits.set(command, habit ?? 'ends');
    if (exit.code === 0 && output.saysPortIsTaken) this.mentionPorts.add(command);
    return {
      exitCode: exit.code,
      timedOut: false,
      lostPort: output.saysPortIsTaken && !this.mentionPorts.has(command),
    };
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
