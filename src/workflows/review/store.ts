import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { SEVERITIES } from '../../documents/review-finding.ts';
import { type Round, readRounds, writeRound } from '../../documents/round.ts';
import { digest } from '../../system/digest.ts';
import { readIfExists, writeAtomic } from '../../system/files.ts';
import { whileLocked } from '../../system/while-locked.ts';
import { issueDraft, type MergedFinding, mergeFindings } from './findings.ts';
import type { Subject } from './subject.ts';

const OPINION = v.object({
  reviewer: v.string(),
  identity: v.string(),
  verdict: v.picklist(['approved', 'not-approved', 'none']),
  why: v.optional(v.string()),
  findings: v.array(
    v.object({ severity: v.picklist(SEVERITIES), file: v.string(), line: v.number(), text: v.string() }),
  ),
  answer: v.string(),
});
const RECORD = v.object({
  schema: v.literal('roundfix/review-round/v1'),
  base: v.string(),
  head: v.string(),
  tree: v.string(),
  opinions: v.array(OPINION),
});
const DISPOSITION = v.object({
  repository: v.string(),
  headCommit: v.string(),
  tree: v.string(),
  finding: v.string(),
  text: v.string(),
  disposition: v.picklist(['dismissed', 'fixed']),
  evidence: v.optional(v.string()),
  fixedBy: v.optional(v.string()),
  recordedAt: v.string(),
});

/** What one reviewer made of one tree. */
export type Opinion = v.InferOutput<typeof OPINION>;
/** What a person decided about a finding. */
export type Disposition = v.InferOutput<typeof DISPOSITION>;

export interface StoredReview extends v.InferOutput<typeof RECORD> {
  /** Its Review Issues are in the order of `findings`. */
  round: Round;
  findings: MergedFinding[];
}

export const RECORD_FILE = 'review.json';
const DISPOSITIONS_FILE = 'pre-pr-review-dispositions.jsonl';

/** The reviews of one branch: each a Round of Review Issues, with the verdicts beside it. */
export class ReviewStore {
  private readonly root: string;

  constructor(stateDir: string, branch: string) {
    const readable = branch.replace(/[^\p{L}\p{N}]+/gu, '-').slice(0, 50);
    this.root = join(stateDir, 'reviews', `branch-${readable}-${digest(branch, 6)}`);
  }

  /** Newest first. A Round whose record is missing or damaged proves nothing, and is passed over. */
  reviews(): StoredReview[] {
    return readRounds(this.root)
      .reverse()
      .flatMap((round) =>
        parsed(RECORD, readIfExists(join(round.folder, RECORD_FILE)) ?? '').map((record) => ({
          ...record,
          round,
          findings: mergeFindings(record.opinions),
        })),
      );
  }

  save({ branch, base, head, tree }: Subject, opinions: Opinion[]): StoredReview {
    const findings = mergeFindings(opinions);
    const origin = { source: 'review', pr: '', headRepository: '', headBranch: branch, headSha: head };
    const round = writeRound(this.root, origin, findings.map(issueDraft));
    const record = { schema: 'roundfix/review-round/v1', base, head, tree, opinions } as const;
    writeAtomic(join(round.folder, RECORD_FILE), `${JSON.stringify(record, null, 2)}\n`);
    return { ...record, round, findings };
  }

  /** A decision holds for the tree that it was made on, and for no other. */
  dispositions(tree: string): Disposition[] {
    const lines = (readIfExists(join(this.root, DISPOSITIONS_FILE)) ?? '').split('\n');
    return lines.flatMap((line) => parsed(DISPOSITION, line)).filter((disposition) => disposition.tree === tree);
  }

  /** Records the decision, and calls `apply`, unless the finding has one already: that one is returned. */
  dispose(disposition: Disposition, apply: () => void): Promise<Disposition | undefined> {
    const file = join(this.root, DISPOSITIONS_FILE);
    return whileLocked(file, () => {
      const earlier = this.dispositions(disposition.tree).find(({ text }) => text === disposition.text);
      if (earlier) return earlier;
      apply();
      appendFileSync(file, `${JSON.stringify(disposition)}\n`);
      return undefined;
    });
  }
}

function parsed<Schema extends v.GenericSchema>(schema: Schema, text: string): v.InferOutput<Schema>[] {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  return result.success ? [result.output] : [];
}
