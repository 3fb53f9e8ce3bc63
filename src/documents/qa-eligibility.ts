import { posix } from 'node:path';
import { oneLine } from '../system/text.ts';
import type { FileSource } from './file-source.ts';
import { located, Problems } from './problem.ts';
import { type BlockCause, parseQaReport, type QaReport, type QaRow, type QaVerdict } from './qa-report.ts';
import { type Declaration, loadDeclarations, namesCriterion } from './unreachable-acceptance.ts';

export interface QaJudgement {
  /** `unreadable` is a report whose verdict cannot be told. */
  outcome: QaVerdict | 'missing' | 'unreadable';
  path?: string;
  /** Why it does not settle the gate; undefined where it does. */
  refusal?: string;
  /** Its author could mend it without changing what QA found. */
  misshapen?: boolean;
  /** For a `partial`, what its Spec says will prove the rest. */
  unproven: string[];
}

const ROW_SHAPES = 'pass, fail, skipped, "blocked (environment: <cause>)" or "blocked (declared: <criterion>)"';

/**
 * The one rule that settles a QA Task, lets a Spec be archived, and answers `qa-report accept`.
 * `path` lies in a Spec's `qa/`. The PRD is read from `rules`, which during a Run is the commit that it began at.
 */
export async function judgeQaReport(
  source: FileSource,
  path: string | undefined,
  rules: FileSource = source,
): Promise<QaJudgement> {
  const missing: QaJudgement = { outcome: 'missing', refusal: 'no QA Report found', misshapen: true, unproven: [] };
  if (path === undefined) return missing;
  const problems = new Problems(path);
  const report = await problems.attempt(async () => {
    const found = await source.read(path);
    return found && parseQaReport(found.text, path);
  });
  const [error] = problems.errors;
  if (error) return { outcome: 'unreadable', path, refusal: located(error), misshapen: true, unproven: [] };
  if (!report) return missing;

  const { declarations = [], fault = undefined } =
    report.verdict === 'partial' ? await loadDeclarations(rules, posix.join(path, '../..')) : {};
  return {
    outcome: report.verdict,
    path,
    refusal: fault ?? refusalOf(report, declarations),
    misshapen: report.verdict === 'pending' || (report.verdict !== 'fail' && (report.hollow || !!malformedRow(report))),
    unproven: declarations.map(({ satisfiedBy }) => satisfiedBy),
  };
}

function refusalOf(report: QaReport, declarations: readonly Declaration[]): string | undefined {
  const { verdict } = report;
  const unexpected = `newest QA Report verdict is "${verdict}"; expected "pass"`;
  const malformed = malformedRow(report);
  if (verdict === 'fail' || verdict === 'pending') {
    return malformed && report.blocked.precondition === 0 ? `${unexpected}; also, ${malformed}` : unexpected;
  }
  if (malformed) return malformed;
  if (report.hollow) return `newest QA Report verdict is "${verdict}" but records no QA row`;
  const refusal = excess(report, 'finding') ?? excess(report, 'precondition') ?? unmetRow(report, 'fail', 'pending');
  if (refusal || verdict === 'pass') return refusal ?? excess(report, 'declared');

  const excused = report.rows.some((row) => row.outcome === 'declared' || isExempt(row));
  return (
    excess(report, 'environment', report.rows.filter(isExempt).length) ??
    unmetRow(report, 'skipped') ??
    undeclared(report, declarations) ??
    (excused ? undefined : unexpected)
  );
}

/** Neither the claimed count nor the rows can hide the other. */
function countOf({ blocked, rows }: QaReport, cause: BlockCause): number {
  return Math.max(blocked[cause], rows.filter(({ outcome }) => outcome === cause).length);
}

function excess(report: QaReport, cause: BlockCause, allowed = 0): string | undefined {
  const count = countOf(report, cause);
  return count > allowed ? `rows_blocked_${cause} is ${count}; expected ${allowed}` : undefined;
}

function unmetRow({ rows, verdict }: QaReport, ...outcomes: QaRow['outcome'][]): string | undefined {
  const row = rows.find(({ outcome }) => outcomes.includes(outcome));
  return row && `newest QA Report verdict is "${verdict}" but the row on line ${row.line} is "${row.outcome}"`;
}

function malformedRow({ rows }: QaReport): string | undefined {
  const row = rows.find(({ outcome }) => outcome === 'malformed' || outcome === 'stray');
  if (!row) return undefined;
  if (row.outcome === 'stray')
    return `the row on line ${row.line} is in no table; a table needs a header and a |---| line, and ends at a blank one`;
  const shape = /finding/i.test(row.status) ? '"blocked (finding: <id> — waits on <failure>)"' : ROW_SHAPES;
  return `the status "${oneLine(row.status, 80)}" on line ${row.line} must read ${shape}`;
}

function undeclared(report: QaReport, declarations: readonly Declaration[]): string | undefined {
  const [count, declared] = [countOf(report, 'declared'), declarations.length];
  if (count > declared) {
    const noun = `unreachable acceptance${declared === 1 ? '' : 's'}`;
    return `rows_blocked_declared is ${count}, but Spec declares ${declared} ${noun}; shortfall is ${count - declared}`;
  }
  const rows = report.rows.filter(({ outcome }) => outcome === 'declared');
  if (rows.length < count) {
    return `rows_blocked_declared is ${count}, but ${rows.length} row(s) read "blocked (declared: <criterion>)"`;
  }
  const stray = rows.find(({ detail }) => !declarations.some((declaration) => namesCriterion(detail, declaration)));
  return (
    stray &&
    `"${oneLine(stray.status, 120)}" on line ${stray.line} matches no criterion under ## Unreachable Acceptance`
  );
}

/** Two rows can never pass inside a Run: the one that needs a Pull Request, and one that needs a denied network. */
function isExempt({ outcome, detail, provenance }: QaRow): boolean {
  const items = provenance.replace(/[*`]/g, '').toLowerCase().split(/[;,]/);
  const names = (name: RegExp): boolean => items.some((item) => name.test(item.trim()));
  if (outcome !== 'environment') return false;
  if (detail === 'no open pull request') return names(/^pull request row(?:$|[ :(])/);
  return /^network denied: ?\S/.test(detail) && names(/^outside-evidence row(?:$|[ :(])/);
}
