import type { Verdict } from '../gate/verdict.ts';
import { oneLine, someOf } from '../system/text.ts';
import type { CheckedCommit, DiffReport, RangeReport } from '../workflows/verify/verify.ts';

const SCHEMA = 'roundfix/verify/v1';
const STATUS_WORDS = { intact: 'intact', rebased: 'rebased', altered: 'altered', unjudged: 'no verdict' };
const NOTES: Partial<Record<CheckedCommit['status'], string>> = {
  rebased: 'the same change on another base; this tree is not the one that was judged',
  altered: 'its change is not the one that was judged',
};

export function rangeView({ range, commits }: RangeReport): string {
  const counts = Object.entries(STATUS_WORDS).flatMap(([status, word]) => {
    const count = commits.filter((commit) => commit.status === status).length;
    return count === 0 ? [] : `${count} ${status === 'unjudged' ? 'with ' : ''}${word}`;
  });
  const refused = commits.filter(({ rerun }) => rerun?.kind === 'rejected').length;
  const summary = `${oneLine(range)}: ${counts.join(', ') || 'no commits'}${refused > 0 ? `; ${refused} rejected on rerun` : ''}`;
  return [...commits.flatMap(commitLines), summary].join('\n');
}

export function diffView({ base, head, verdict, uncommitted, leftOut }: DiffReport): string {
  const note = `uncommitted edits were left out: ${someOf(leftOut)}; --uncommitted judges them too`;
  return [
    `${base.slice(0, 7)}..${uncommitted ? 'worktree' : head.slice(0, 7)} ${verdictLine(verdict)}`,
    ...diagnostics(verdict),
    ...(leftOut.length > 0 ? [`  note: ${oneLine(note, 800)}`] : []),
  ].join('\n');
}

export function rangeDocument({ range, outcome, commits }: RangeReport): object {
  const rows = commits.map(({ label, rerun, ...rest }) => ({
    ...rest,
    label: label ?? null,
    rerun: rerun ? verdictFields(rerun) : null,
  }));
  return { schema: SCHEMA, mode: 'range', range, outcome, commits: rows };
}

export function diffDocument({ base, head, outcome, verdict, uncommitted, leftOut }: DiffReport): object {
  return { schema: SCHEMA, mode: 'diff', base, head, outcome, ...verdictFields(verdict), uncommitted, leftOut };
}

function commitLines({ commit, subject, label = '', status, checkedWith, rerun }: CheckedCommit): string[] {
  const columns = [
    commit.slice(0, 7),
    STATUS_WORDS[status].padEnd(10),
    oneLine(label, 20).padEnd(10),
    oneLine(subject, 100),
  ];
  const later = checkedWith?.slice(0, 7) ?? 'a later tree, which is not in this range';
  const batched =
    checkedWith === undefined ? undefined : `it landed in a batch; the repository check was run on ${later}`;
  const note = [NOTES[status], batched].flatMap((text) => (text ? `  note: ${text}` : []));
  return [columns.join(' '), ...note, ...(rerun ? [`  rerun: ${verdictLine(rerun)}`, ...diagnostics(rerun)] : [])];
}

function verdictLine(verdict: Verdict): string {
  return `${verdict.kind === 'accepted' ? verdict.label : `rejected (${verdict.reason})`}: ${oneLine(verdict.why, 800)}`;
}

function diagnostics(verdict: Verdict): string[] {
  return verdict.kind === 'rejected' ? verdict.evidence.map(({ log }) => `  diagnostics: ${log}`) : [];
}

function verdictFields(verdict: Verdict): object {
  const { why } = verdict;
  if (verdict.kind === 'accepted') return { label: verdict.label, reason: null, why, log: null };
  return { label: null, reason: verdict.reason, why, log: verdict.evidence[0]?.log ?? null };
}
