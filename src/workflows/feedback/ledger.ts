import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import { readIfExists } from '../../system/files.ts';

const Progress = v.object({
  /** The key under which the engine keeps its Batch's work, and the name of its file in that Batch. */
  batch: v.optional(v.string()),
  handout: v.optional(v.string()),
  /** The judged commit that fixes it, pushed or not. */
  fix: v.optional(v.object({ commit: v.string(), label: v.string(), why: v.string() })),
  /** Roundfix resolved its thread, so if that is open now, a person reopened it. */
  closed: v.optional(v.boolean()),
});
const Line = v.object({ finding: v.string(), progress: Progress });

export type Progress = v.InferOutput<typeof Progress>;

/**
 * How far each finding of a pull request has come, from Run to Run. It is kept apart from the Review Issue files,
 * which people edit and commit: nothing in those can make Roundfix push a commit or call something fixed.
 */
export class Ledger {
  private readonly path: string;
  private readonly findings = new Map<string, Progress>();

  constructor(stateDir: string, pr: number) {
    this.path = join(stateDir, 'feedback', `pr-${pr}.jsonl`);
    for (const text of (readIfExists(this.path) ?? '').split('\n')) {
      const line = v.safeParse(v.pipe(v.string(), v.parseJson(), Line), text);
      if (line.success) this.findings.set(line.output.finding, line.output.progress);
    }
  }

  get(finding: string): Progress {
    return this.findings.get(finding) ?? {};
  }

  update(finding: string, change: Progress): void {
    const progress = { ...this.get(finding), ...change };
    mkdirSync(dirname(this.path), { recursive: true });
    // The line end comes first, so that a line torn by a crash spoils no other.
    appendFileSync(this.path, `\n${JSON.stringify({ finding, progress })}`);
    this.findings.set(finding, progress);
  }
}
