import { join } from 'node:path';
import { listFolder } from '../system/files.ts';

/** How far one finding of a pull request has come. */
export interface Progress {
  /** The key under which the engine keeps its Batch's work, and the name of its file in that Batch. */
  batch?: string;
  handout?: string;
  /** The judged commit that fixes it, pushed or not. */
  fix?: { commit: string; label: string; why: string };
  /** Roundfix began to answer its thread from this machine. */
  replied?: boolean;
  /** Roundfix resolved its thread, so if that is open now, a person reopened it. */
  closed?: boolean;
}

/** Replaces all that was recorded of the finding before. */
interface FindingProgress {
  type: 'finding-progress';
  finding: string;
  progress: Progress;
}

declare module './events.ts' {
  interface EventTypes {
    'finding-progress': FindingProgress;
  }
}

/** The journal that the Runs of one pull request share. Its one writer is the Run that holds the pull request. */
export function ledgerFile(stateDir: string, pr: number): string {
  return join(stateDir, 'feedback', `pr-${pr}.jsonl`);
}

export function listLedgers(stateDir: string): string[] {
  return listFolder(join(stateDir, 'feedback')).flatMap((name) =>
    /^pr-\d+\.jsonl$/.test(name) ? join(stateDir, 'feedback', name) : [],
  );
}
