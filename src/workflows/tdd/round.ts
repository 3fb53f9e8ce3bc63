import { readBuilderReport } from '../../documents/tdd/builder-report.ts';
import { tickCriteria, tickOnly } from '../../documents/tdd/feature-doc.ts';
import type { Candidate } from '../../engine/work-item.ts';
import { oneLine } from '../../system/text.ts';
import type { Round } from './brief.ts';
import { type Coverage, objectionToGaps } from './coverage.ts';
import { closeRound } from './documents.ts';
import type { FeatureJob } from './feature.ts';
import { sliceRound } from './slices.ts';
import { type Completed, required } from './stop.ts';
import { coverageIn, greenItem, redItem, simplifyItem, takeTurn } from './turns.ts';

interface RoundCommit {
  commit: string;
  /** The criteria that it delivers, `simplify`, or a known issue. */
  about: string;
  label: string;
  why: string;
  said?: string;
}

export interface RoundReport {
  number: number;
  title: string;
  status: 'completed' | 'already-completed' | 'stopped' | 'pending';
  criteria: { id: string; tests: string[] }[];
  commits: RoundCommit[];
  notes: string[];
}

/** Red, green, simplify, and the documents. All its commits wait on the Run's own line until it has returned. */
export async function workRound(job: FeatureJob, round: Round): Promise<RoundReport> {
  const { number, title, criteria, skills } = round;
  const red =
    criteria.length > 0 ? required(`round ${number}, red`, await takeTurn(job, redItem(job, round))) : undefined;
  const green = required(`round ${number}, green`, await takeTurn(job, greenItem(job, round, red?.candidate)));
  const coverage = red && (await finalCoverage(job, round, red.candidate, green.candidate));
  const slices = coverage ? await sliceRound(job, round, coverage, green) : [{ criteria, landed: green }];

  const tests = new Map([...(coverage?.tests ?? [])].map(([id, own]) => [id, own.map(({ name }) => name)]));
  const report: RoundReport = {
    number,
    title,
    status: 'completed',
    criteria: [...tests].map(([id, names]) => ({ id, tests: names })),
    commits: slices.flatMap((slice) => commitOf(slice.landed, slice.criteria.map(({ id }) => id).join(', ') || title)),
    notes: coverage?.shared
      ? ['the builder did not say which test is for which criterion, so each lists them all']
      : [],
  };
  if (!green.commit) report.notes.push('the builder changed nothing');
  const isSimplified = skills.includes('simplify') || !skills.includes('tdd');
  if (red && isSimplified) await simplify(job, round, green.candidate, report);

  const { docPath } = job.feature;
  const said = {
    ...readBuilderReport(red?.candidate.proposal.answer ?? ''),
    ...readBuilderReport(green.candidate.proposal.answer),
  };
  const finished = { number, title, delivered: [...tests.keys()], report: said };
  await closeRound(
    job,
    finished,
    { [docPath]: (text) => tickCriteria(text, tests, docPath) },
    { [docPath]: (text) => tickOnly(text, finished.delivered, docPath) },
  );
  return report;
}

export function commitOf({ commit, verdict, said }: Completed, about: string): RoundCommit[] {
  return commit === undefined ? [] : [{ commit, about, label: verdict.label, why: verdict.why, said }];
}

/** Where the red turn did not say which test is for which criterion, the green turn's report may. */
async function finalCoverage(job: FeatureJob, round: Round, red: Candidate, green: Candidate): Promise<Coverage> {
  const coverage = await coverageIn(job, round, red);
  const later = coverage.shared ? await coverageIn(job, round, red, green.proposal.answer) : coverage;
  return objectionToGaps(later) ? coverage : later;
}

/** If it is not accepted it is dropped, and the round stands. */
async function simplify(job: FeatureJob, round: Round, green: Candidate, report: RoundReport): Promise<void> {
  const settlement = await takeTurn(job, simplifyItem(job, round, green));
  if (settlement.status === 'completed') report.commits.push(...commitOf(settlement, 'simplify'));
  else report.notes.push(`the simplify turn was dropped: ${oneLine(settlement.objection.why)}`);
}
