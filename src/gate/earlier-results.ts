import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../system/digest.ts';
import { ifExists, listFolder, readIfExists, writeAtomic } from '../system/files.ts';
import type { CommandRun, Sample, SampleOutcome } from './sample.ts';
import type { GateSetting } from './sampler.ts';

const MOST_KEPT = 64;

/** What earlier Runs saw of the repository check on a tree, so that the next need not ask on entry. It is a cache. */
export class EarlierResults {
  private readonly folder: string;

  constructor(private readonly setting: Pick<GateSetting, 'runFolder' | 'workspaces' | 'config'>) {
    this.folder = join(setting.runFolder, '..', '..', 'checked');
  }

  /** A result counts only while its log is there, since that holds the names of its tests. */
  async read(tree: string, command: string): Promise<Sample | undefined> {
    const file = await this.fileFor(tree, command);
    const [digest, json = ''] = (file && readIfExists(file))?.split('\n') ?? [];
    if (digest !== sha256(json)) return undefined;
    const runs: CommandRun[] = JSON.parse(json);
    const failures = runs.filter(({ exitCode }) => exitCode !== 0);
    return runs.every(({ log }) => existsSync(log)) ? { runs, failures, env: {} } : undefined;
  }

  async write(tree: string, command: string, { color, sample, failure }: SampleOutcome): Promise<void> {
    const file = await this.fileFor(tree, command);
    if (!file) return;
    if (color === 'flaky' || failure?.timedOut || failure?.install) return rmSync(file, { force: true });
    const json = JSON.stringify(sample.runs);
    writeAtomic(file, `${sha256(json)}\n${json}`);
    const files = listFolder(this.folder).map((name) => join(this.folder, name));
    const times = new Map(files.map((path) => [path, ifExists(() => statSync(path).mtimeMs) ?? 0]));
    const newestFirst = files.sort((a, b) => (times.get(b) ?? 0) - (times.get(a) ?? 0));
    for (const path of newestFirst.slice(MOST_KEPT)) rmSync(path, { force: true });
  }

  private async fileFor(tree: string, command: string): Promise<string | undefined> {
    const { workspaces, config } = this.setting;
    const supplies = await workspaces.fingerprint?.();
    const { worktree, sandbox, sandbox_image: image, verification } = config;
    const settings = [worktree.bootstrap, sandbox, image, verification.network, verification.report, process.version];
    return supplies && join(this.folder, sha256(JSON.stringify([tree, command, supplies, settings])));
  }
}
