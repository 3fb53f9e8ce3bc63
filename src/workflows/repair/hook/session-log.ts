import { appendFileSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseFields } from '../../../agents/fields.ts';
import { createStateDir } from '../../../engine/project.ts';
import { digest } from '../../../system/digest.ts';
import { errorCode } from '../../../system/errors.ts';
import { ifExists, listFolder, readIfExists } from '../../../system/files.ts';
import type { HookPlace } from './place.ts';

/** `move` and `error` are signatures. `id` is the tool call's, by which one that is reported twice is told. */
export type Entry =
  | { kind: 'edit'; id?: string; move: string; file?: string }
  | { kind: 'run'; id?: string; move: string; error?: string }
  /** Written only once the hint has reached the agent. */
  | { kind: 'hint'; error: string };

const KEPT_MS = 14 * 24 * 3600_000;

/** What one agent session has done. It is only appended to, so hooks that run side by side need no lock. */
export class SessionLog {
  private readonly path: string;

  constructor(
    private readonly place: HookPlace,
    sessionId: string,
  ) {
    this.path = join(place.folder, 'sessions', `${digest(sessionId)}.jsonl`);
  }

  read(): Entry[] {
    const lines = readIfExists(this.path)?.split('\n') ?? [];
    return lines.flatMap((line) => (parseFields(line) as Entry | undefined) ?? []);
  }

  append(entry: Entry): void {
    if (!existsSync(this.path)) this.begin();
    appendFileSync(this.path, `${JSON.stringify(entry)}\n`);
  }

  /** True for exactly one caller in a session's life. */
  claimAction(): boolean {
    try {
      writeFileSync(`${this.path}.acted`, '', { flag: 'wx' });
      return true;
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false;
      throw error;
    }
  }

  private begin(): void {
    const folder = dirname(this.path);
    createStateDir(this.place.stateDir);
    mkdirSync(folder, { recursive: true });
    for (const name of listFolder(folder).filter((each) => each.endsWith('.jsonl'))) {
      const path = join(folder, name);
      if (Date.now() - (ifExists(() => statSync(path).mtimeMs) ?? 0) < KEPT_MS) continue;
      for (const old of [path, `${path}.acted`]) rmSync(old, { force: true });
    }
  }
}
