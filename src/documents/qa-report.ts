import { posix } from 'node:path';
import { RoundfixError } from '../system/errors.ts';
import { isCalendarDate } from '../system/time.ts';
import type { FileSource } from './file-source.ts';
import { type Frontmatter, parseFrontmatter, textOf } from './frontmatter.ts';
import { type Block, blocksOf, parseMarkdown, plainLabel, section } from './markdown.ts';

const VERDICTS = ['pass', 'partial', 'fail', 'pending'] as const;
const CAUSES = ['environment', 'finding', 'declared', 'precondition'] as const;

export type QaVerdict = (typeof VERDICTS)[number];
export type BlockCause = (typeof CAUSES)[number];

export interface QaRow {
  /** `malformed` is a status that cannot be understood, and `stray` a row that is in no table. */
  outcome: 'pass' | 'fail' | 'skipped' | 'pending' | 'malformed' | 'stray' | BlockCause;
  /** The status cell as written. */
  status: string;
  /** What follows the cause in `blocked (<cause>: <detail>)`. */
  detail: string;
  provenance: string;
  line: number;
}

export interface QaReport {
  verdict: QaVerdict;
  /** The `rows_blocked_*` counts that it claims. */
  blocked: Record<BlockCause, number>;
  rows: QaRow[];
  /** It has a `## Results` heading, but no row there or in any table of statuses. */
  hollow: boolean;
}

const OUTCOMES: [RegExp, QaRow['outcome']][] = [
  [/^(?:pass(?:ed)?|ok)\b/, 'pass'],
  [/^fail(?:ed|ure)?\b/, 'fail'],
  [/^(?:skip(?:ped)?|n\/a)\b/, 'skipped'],
  [/^pending\b/, 'pending'],
];

export function parseQaReport(text: string, file: string): QaReport {
  const frontmatter = parseFrontmatter(text, file);
  const written = textOf(frontmatter.fields.verdict);
  const verdict = VERDICTS.find((known) => known === written.toLowerCase());
  if (!verdict) {
    const found = written ? `verdict "${written}" is not pass, partial or fail` : 'the frontmatter has no verdict';
    throw new RoundfixError('preflight', found, {
      file,
      line: frontmatter.lineOf(['verdict']),
      hint: 'Between two `---` lines at its top, set `verdict:` to pass, partial or fail.',
    });
  }
  const count = (cause: BlockCause): number => readCount(frontmatter, `rows_blocked_${cause}`, file);
  const blocks = parseMarkdown(text, file);
  const results = section(blocks, 'Results');
  const resultRows = [...rowsOf(results ?? [], 'status', 'result'), ...strayRows(results ?? [])];
  const rows = resultRows.length > 0 ? resultRows : rowsOf(blocks, 'status');
  return {
    verdict,
    blocked: {
      environment: count('environment'),
      finding: count('finding'),
      declared: count('declared'),
      precondition: count('precondition'),
    },
    rows,
    hollow: results !== undefined && rows.length === 0 && blocksOf(results, 'table').every((table) => !table.rows[0]),
  };
}

function isReportName(name: string): boolean {
  return /^qa-report-[^/]*\.md$/i.test(name);
}

/** By the date in the name, then by its sequence number. File times play no part. */
export function newestReportName(names: readonly string[]): string | undefined {
  return names.filter(isReportName).sort(compareReportNames).at(-1);
}

/** The path of a Spec's newest QA Report. */
export async function findNewestReport(source: FileSource, specFolder: string): Promise<string | undefined> {
  const name = newestReportName(await source.list(posix.join(specFolder, 'qa')));
  return name && posix.join(specFolder, 'qa', name);
}

/** A name for a report written `today` that is newer than all of `names`, even one dated in the future. */
export function nextReportName(names: readonly string[], today: string): string {
  const { date, sequence } = rankOf(newestReportName(names) ?? '');
  if (date < today) return `qa-report-${today}.md`;
  return `qa-report-${date}-${String(Math.max(sequence, 0) + 1).padStart(2, '0')}.md`;
}

function compareReportNames(a: string, b: string): number {
  const [first, second] = [rankOf(a), rankOf(b)];
  if (first.date !== second.date) return first.date < second.date ? -1 : 1;
  return first.sequence - second.sequence || (a < b ? -1 : 1);
}

function rankOf(name: string): { date: string; sequence: number } {
  const [, date = '', suffix = ''] = /^qa-report-(\d{4}-\d\d-\d\d)(.*)\.md$/i.exec(name) ?? [];
  if (!isCalendarDate(date)) return { date: '', sequence: 0 };
  return { date, sequence: suffix === '' ? -1 : /^-\d{1,9}$/.test(suffix) ? Number(suffix.slice(1)) : -2 };
}

function readCount({ data, lineOf }: Frontmatter, key: string, file: string): number {
  const [, value = 0] = Object.entries(data).find(([written]) => written.toLowerCase() === key) ?? [];
  if (typeof value === 'number' && Number.isInteger(value) && value >= 0) return value;
  throw new RoundfixError('preflight', `${key} is ${JSON.stringify(value)}; expected a whole number`, {
    file,
    line: lineOf([key]),
    hint: 'Write a number such as 0, without quotes.',
  });
}

/** Rows that a blank line or a missing rule has cut off from their table. One of them could be a failure. */
function strayRows(blocks: readonly Block[]): QaRow[] {
  return blocksOf(blocks, 'paragraph')
    .filter(({ text }) => /^\|/m.test(text))
    .map(({ text, line }) => ({ outcome: 'stray', status: text, detail: '', provenance: '', line }));
}

function rowsOf(blocks: readonly Block[], ...statusColumns: string[]): QaRow[] {
  return blocksOf(blocks, 'table').flatMap(({ header, rows }) => {
    const columns = header.map(plainLabel);
    const status = statusColumns.map((name) => columns.indexOf(name)).find((index) => index >= 0);
    const provenance = columns.indexOf('provenance');
    if (status === undefined) return [];
    const filled = rows.filter(({ cells }) => cells.slice(1).some(Boolean) || (status === 0 && cells[0]));
    const read = filled.map(({ cells, line }) => ({
      ...readStatus(cells[status] ?? ''),
      provenance: cells[provenance] ?? '',
      line,
    }));
    // A column of another name may hold free text, so only what reads as a status counts there.
    return columns[status] === 'status' ? read : read.filter(({ outcome }) => outcome !== 'malformed');
  });
}

function readStatus(status: string): Pick<QaRow, 'outcome' | 'status' | 'detail'> {
  const words = plainLabel(status).replace(/^\P{L}+/u, '');
  const plain = words || (/[✅✓✔]/u.test(status) ? 'pass' : /[❌✗✘]/u.test(status) ? 'fail' : '');
  const [, cause, detail = ''] = /^blocked ?\( ?(\w+) ?:(.*)\)[^()]*$/.exec(plain) ?? [];
  const blocked = CAUSES.find((known) => known === cause);
  const complete = detail.trim() !== '' && (blocked !== 'finding' || detail.includes('waits on'));
  const outcome = blocked && complete ? blocked : OUTCOMES.find(([pattern]) => pattern.test(plain))?.[1];
  return { outcome: outcome ?? 'malformed', status, detail: detail.trim() };
}
