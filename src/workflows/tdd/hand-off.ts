import { codeSpan } from '../../documents/code-spans.ts';
import { readBuilderReport } from '../../documents/tdd/builder-report.ts';
import {
  isFixed,
  KNOWN_ISSUES_FILE,
  type KnownIssue,
  readKnownIssues,
  withIssueStatus,
  withKnownIssue,
} from '../../documents/tdd/known-issues.ts';
import { outputFence, plainWords, wrapped } from '../../documents/tidy-markdown.ts';
import type { WorkItem } from '../../engine/work-item.ts';
import { readLog } from '../../gate/check-log.ts';
import type { BaselineResult } from '../../gate/request.ts';
import { RoundfixError } from '../../system/errors.ts';
import { conceal, redactSecrets } from '../../system/secrets.ts';
import { fence, oneLine, stripControls } from '../../system/text.ts';
import { localDate } from '../../system/time.ts';
import { briefFor, type Round } from './brief.ts';
import { closeRound, commitDocuments, readDocument } from './documents.ts';
import type { FeatureJob } from './feature.ts';
import { commitOf, type RoundReport } from './round.ts';
import { codeRules, underRules } from './round-rules.ts';
import { RoundStopped } from './stop.ts';
import { roundCommit, takeTurn, turnItem } from './turns.ts';

/** What the check against real dependencies says of one tree. */
interface Failures {
  /** The failing tests, or else one title for the whole command. */
  titles: string[];
  evidence: { command: string; exitCode: number; log: string }[];
  flaky: boolean;
  /** Whether a test that is not among the titles is known to pass. */
  isComplete: boolean;
}

export interface HandOff {
  command: string;
  flaky: boolean;
  /** The entries of the failures that stand, deferred ones too. */
  failing: KnownIssue[];
}

const OUTPUT_LINES = 15;

/** Runs the check against real dependencies on the tip, and brings the known issues into line with what it says. */
export async function checkRealDependencies(job: FeatureJob, command: string): Promise<HandOff> {
  const { run, feature } = job;
  const { tip } = run.landing;
  const subject = { item: 'real-dependencies', batch: 0, attempt: 0 };
  await run.gate.enter({ subject, base: tip, check: { commands: [command] }, confirm: 'red' }).then(requireRunnable);
  const failures = await failuresOf(job, tip, command);
  const standing = (text: string): KnownIssue[] =>
    readKnownIssues(text).filter((issue) => !isFixed(issue) && failures.titles.includes(issue.title));

  const before = await readDocument(job, KNOWN_ISSUES_FILE);
  const fresh = failures.titles.filter((title) => !standing(before).some((issue) => issue.title === title));
  // One fix may cure several, and so may a person. Entries from elsewhere are not this command's to close.
  const cured = readKnownIssues(before).filter(
    ({ status, text, title }) =>
      failures.isComplete &&
      status === 'open' &&
      plainWords(text)
        .replace(/\s+/g, ' ')
        .includes(plainWords(foundBy(command))) &&
      !failures.titles.includes(title),
  );
  const closed = cured.reduce((text, { number }) => withIssueStatus(text, number, 'fixed: it no longer fails'), before);
  const details = await describe(job, failures);
  const after = fresh.reduce((text, title) => withKnownIssue(text, title, details), closed);
  if (after !== before) {
    const message = { subject: `docs: record what fails against real dependencies in ${feature.name}` };
    await commitDocuments(job, 'known-issues', { [KNOWN_ISSUES_FILE]: () => after }, message);
  }
  return { command, flaky: failures.flaky, failing: standing(after) };
}

/** One round for one known issue. It ends with the issue fixed, or deferred with its builder's reason. */
export async function workIssue(
  job: FeatureJob,
  number: number,
  command: string,
  issue: KnownIssue,
): Promise<RoundReport> {
  const id = `#${issue.number}`;
  const title = `${id} ${issue.title}`;
  const { adrs = [] } = job.feature.plan?.rounds[0] ?? {};
  const round: Round = { number, title, acs: [], criteria: [], allow: [], deny: [], skills: [], adrs };
  const settlement = await takeTurn(job, fixItem(job, round, command, issue));
  const report = { number, title, status: 'completed' as const, criteria: [] };
  const setStatus = (status: string) => ({
    [KNOWN_ISSUES_FILE]: (text: string) => withIssueStatus(text, issue.number, status),
  });

  if (settlement.status === 'completed') {
    const finished = {
      number,
      title,
      delivered: [id],
      report: readBuilderReport(settlement.candidate.proposal.answer),
    };
    await closeRound(job, finished, setStatus(`fixed in round ${number}`));
    return { ...report, commits: commitOf(settlement, id), notes: [] };
  }
  const deferral = deferralIn(settlement.proposal?.answer ?? '');
  if (deferral === undefined) {
    const hint = `Fix it, or give ${id} in ${KNOWN_ISSUES_FILE} the line \`Status: deferred: <why>\`; then run the same command again.`;
    throw new RoundStopped(`round ${number}, ${id}`, settlement, hint);
  }
  const finished = { number, title, delivered: [], report: { 'known follow-ups': [`${id} is deferred: ${deferral}`] } };
  await closeRound(job, finished, setStatus(`deferred: ${deferral}`));
  return { ...report, commits: [], notes: [`${id} is deferred: ${deferral}`] };
}

/** The repository check must pass, this failure must be gone, and the others must get no worse. */
function fixItem(job: FeatureJob, round: Round, command: string, issue: KnownIssue): WorkItem {
  const values = { issue: fence(round.title), command: fence(command, 'sh'), file: KNOWN_ISSUES_FILE };
  return underRules(job, codeRules(round), {
    ...turnItem(job, round, 'green', round.title),
    prompt: () => briefFor(job, round, 'known-issue', values),
    checks: { own: { commands: [job.check] }, repository: command, allowRed: true },
    commit: ({ proposal }) => roundCommit(job, round, round.title, [], proposal.answer),
    async screen(candidate) {
      const deferral = deferralIn(candidate.proposal.answer);
      return deferral ? { reason: 'blocked', why: `DEFERRED: ${deferral}`, feedback: false } : undefined;
    },
    async inspect({ tree, changes }) {
      if (changes.length === 0) return undefined;
      const { titles, evidence } = await failuresOf(job, tree, command);
      const stands = titles.some((title) => title === issue.title || title === wholeTitle(command));
      return stands ? { reason: 'still-red', why: `${round.title} is not fixed`, feedback: true, evidence } : undefined;
    },
  });
}

function requireRunnable(entry: BaselineResult): void {
  if (entry.kind !== 'unrunnable') return;
  throw new RoundfixError('needs-person', `tdd.verify_real_deps cannot run: ${entry.why}`, {
    hint: 'Install what it needs, then run the same command again.',
  });
}

/** What the gate has seen of the command on that tree. */
async function failuresOf({ run }: FeatureJob, tree: string, command: string): Promise<Failures> {
  const entry = await run.gate.recall(tree, command);
  if (entry?.kind !== 'red')
    return { titles: [], evidence: [], flaky: entry?.kind === 'flaky', isComplete: entry?.kind === 'green' };
  const secrets = await run.secrets();
  const named = entry.testReport?.loaded
    ? entry.testReport.names.failed.map((name) => plainWords(oneLine(conceal(name, secrets), 200)))
    : [];
  const titles = named.length > 0 ? [...new Set(named)] : [wholeTitle(command)];
  const evidence = [{ command, exitCode: entry.exitCode, log: entry.log }];
  return { titles, evidence, flaky: false, isComplete: named.length > 0 };
}

function foundBy(command: string): string {
  return `${codeSpan(oneLine(command))} exited`;
}

function wholeTitle(command: string): string {
  return `${plainWords(oneLine(command, 50))} fails`;
}

/** The entry is committed, and a check against real services may print their credentials. */
async function describe({ run, feature }: FeatureJob, { evidence }: Failures): Promise<string> {
  const secrets = await run.secrets();
  const entries = evidence.map(({ command, exitCode, log }) => {
    const output = redactSecrets(
      conceal(stripControls(readLog(log, 64 * 1024).text), secrets),
      run.setup.invocation.env,
    );
    const end = output
      .trimEnd()
      .split('\n')
      .slice(-OUTPUT_LINES)
      .map((line) => line.slice(0, 300));
    const found = `on ${localDate()}, after ${codeSpan(feature.docPath)}: ${foundBy(command)} ${exitCode}.`;
    if (!output.trim()) return wrapped('Found', found);
    return `${wrapped('Found', `${found} Its output ends:`)}\n\n${outputFence(end.join('\n'))}`;
  });
  return entries.join('\n\n');
}

function deferralIn(answer: string): string | undefined {
  return oneLine(/^[*_` -]{0,6}DEFER(?:RED)?[*_`]{0,2}:[*_`]{0,2}(.*)/m.exec(answer)?.[1] ?? '') || undefined;
}
