import { copyFileSync, existsSync, linkSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { JournalEvent } from '../journal/events.ts';
import { toRoundfixError } from '../system/errors.ts';
import { listFiles } from '../system/list-files.ts';

/** Keeps a Run's logs under `defaults.artifact_dir` too, where CI may upload them. */
export class ArtifactCopies {
  private readonly folder: string;
  private hasFailed = false;

  constructor(
    private readonly runFolder: string,
    artifactDir: string,
    runId: string,
    private readonly warn: (text: string) => void,
  ) {
    this.folder = join(artifactDir, 'runs', runId);
  }

  /** Logs are only a courtesy here, so a folder that cannot be written earns one warning and ends no Run. */
  observe({ type }: JournalEvent): void {
    if (this.hasFailed || !['run-started', 'verdict', 'item-settled', 'run-ended'].includes(type)) return;
    try {
      const ignore = join(dirname(this.folder), '.gitignore');
      mkdirSync(this.folder, { recursive: true });
      if (!existsSync(ignore)) writeFileSync(ignore, '*\n');
      for (const name of listFiles(this.runFolder).filter((one) => one.endsWith('.log'))) this.keep(name);
    } catch (error) {
      this.hasFailed = true;
      this.warn(`warning: logs cannot be kept in defaults.artifact_dir: ${toRoundfixError(error).message}`);
    }
  }

  /** A hard link goes on growing with its log. Another file system can only have a copy. */
  private keep(name: string): void {
    const [from, to] = [join(this.runFolder, name), join(this.folder, name)];
    const [log, kept] = [from, to].map((path) => statSync(path, { throwIfNoEntry: false }));
    if (!log || (kept && kept.size === log.size && kept.mtimeMs >= log.mtimeMs)) return;
    mkdirSync(dirname(to), { recursive: true });
    rmSync(to, { force: true });
    try {
      linkSync(from, to);
    } catch {
      copyFileSync(from, to);
    }
  }
}
