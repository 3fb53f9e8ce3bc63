import { join } from 'node:path';
import { readBuilderReport, summaryOf } from '../../documents/tdd/builder-report.ts';
import { attempt } from '../../engine/attempt.ts';
import type { Candidate, CommitMessage, Settlement, WorkItem } from '../../engine/work-item.ts';
import type { Policy } from '../../gate/request.ts';
import { digest } from '../../system/digest.ts';
import { writeAtomic } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';
import { briefFor, quotedList, type Round } from './brief.ts';
import { type Coverage, coverageOf, objectionToGaps, objectionToPassing } from './coverage.ts';
import { documentsOf, type FeatureJob } from './feature.ts';
import { changesBetween, codeRules, redRules, underRules } from './round-rules.ts';

type Turn = 'red' | 'green' | 'simplify';

/** For a turn that only reshapes the code, if it changes anything. */
const TESTS_AS_THEY_ARE: Policy = { tampering: 'repair', allowNoChange: true };

/** Runs one turn through the engine, and keeps the builder's report in the Run's folder. */
export async function takeTurn({ run }: FeatureJob, item: WorkItem): Promise<Settlement> {
  const settlement = await attempt(run, item);
  const { proposal } = settlement.status === 'completed' ? settlement.candidate : settlement;
  if (proposal) writeAtomic(join(run.files.folder, 'reports', `${item.id}-${item.role}.md`), proposal.answer);
  return settlement;
}

/** Tests that fail. They are held, not committed, since every commit must be green. */
export function redItem(job: FeatureJob, round: Round): WorkItem {
  const { run, check } = job;
  const asked = round.criteria.map(({ id, text }) => [id, text]);
  const item = turnItem(job, round, 'red', asked);
  return underRules(job, redRules(round), {
    ...item,
    policy: { tampering: 'standard', expect: 'red' },
    screen: async (candidate) =>
      candidate.changes.length > 0 ? objectionToGaps(await coverageIn(job, round, candidate)) : undefined,
    async inspect(candidate) {
      const [before, after] = await Promise.all(
        [candidate.onto, candidate.tree].map((tree) => run.gate.recall(tree, check)),
      );
      if (candidate.changes.length === 0 || after?.kind !== 'red' || !after.testReport) return undefined;
      return objectionToPassing(await coverageIn(job, round, candidate), after.testReport, before?.testReport);
    },
  });
}

/** The code that makes `red` pass. A round without criteria has no red turn, and may change nothing. */
export function greenItem(job: FeatureJob, round: Round, red: Candidate | undefined): WorkItem {
  const frozen = red?.changes.map(({ path }) => path) ?? [];
  const ids = round.criteria.map(({ id }) => id);
  return underRules(job, codeRules(round, frozen), {
    ...turnItem(job, round, 'green', red?.changes ?? round.title),
    prompt: () => briefFor(job, round, red ? 'green' : 'reshape', { tests: quotedList(frozen) }),
    seed: red?.tree,
    policy: red ? { tampering: 'standard' } : TESTS_AS_THEY_ARE,
    commit: ({ proposal }) => roundCommit(job, round, round.title, ids, proposal.answer),
  });
}

export function simplifyItem(job: FeatureJob, round: Round, green: Candidate): WorkItem {
  return underRules(job, codeRules(round), {
    ...turnItem(job, round, 'simplify', green.changes),
    prompt: () => briefFor(job, round, 'simplify', { files: quotedList(green.changes.map(({ path }) => path)) }),
    turns: 1,
    policy: TESTS_AS_THEY_ARE,
    commit: ({ proposal }) => roundCommit(job, round, `simplify ${round.title}`, [], proposal.answer),
  });
}

export async function coverageIn(
  job: FeatureJob,
  round: Round,
  red: Candidate,
  answer = red.proposal.answer,
): Promise<Coverage> {
  const { judging } = await changesBetween(job, red.onto, red.tree);
  return coverageOf(round.criteria, judging, answer);
}

export function roundCommit(
  { feature }: FeatureJob,
  round: Round,
  what: string,
  ids: readonly string[],
  answer = '',
): CommitMessage {
  const report = readBuilderReport(answer);
  return {
    subject: `R${round.number}: ${oneLine(what, 66)}`,
    body: report.summary && summaryOf(report, 'summary'),
    trailers: { Refs: [feature.docPath, ...ids].join(', ') },
  };
}

/** `identity` is what kept work must share with this turn to be continued. It leaves out what a person may loosen. */
export function turnItem(job: FeatureJob, round: Round, turn: Turn, identity: unknown): WorkItem {
  return {
    id: `round-${round.number}`,
    key: `round-${round.number}-${turn}-${digest(JSON.stringify(identity), 6)}`,
    name: `round-${round.number}-${turn}`,
    title: round.title,
    kind: 'round',
    role: turn,
    category: 'general',
    files: [job.feature.docPath, job.feature.planPath],
    asks: JSON.stringify([round.title, ...round.criteria.map(({ text }) => text)]),
    prompt: () => briefFor(job, round, turn),
    checks: { repository: job.check },
    policy: { tampering: 'standard' },
    frozen: ({ path }) => documentsOf(job.feature).includes(path),
  };
}
