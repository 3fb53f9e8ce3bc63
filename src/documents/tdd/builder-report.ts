import { oneLine } from '../../system/text.ts';

const SECTIONS = [
  'summary',
  'acs covered',
  'files changed',
  'test run',
  'deviations',
  'open questions',
  'new packages',
  'public types',
  'invariants now enforced',
  'known follow-ups',
] as const;

export type ReportSection = (typeof SECTIONS)[number];

/** The lines of each section that a builder wrote, without their bullets. */
export type BuilderReport = Partial<Record<ReportSection, string[]>>;

const LABEL = new RegExp(
  `^[#*_\\s-]{0,12}(${SECTIONS.join('|')})(?: for \\w+| \\([^)]*\\))?[*_]{0,2}(?::[*_]{0,2}(.*))?$`,
  'i',
);
const NOTHING = /^[*_(]{0,2}(?:none|n\/a|nothing|no)\b(?![^.]*\?)/i;
const NOT_BLOCKING = /\b(?:non|not|no)[ -]?blocking\b|\bblocking\W{1,6}(?:no|false|none)\b/i;

/** Reads a builder's report, whether its sections are headings or labels. A missing section stays missing. */
export function readBuilderReport(answer: string): BuilderReport {
  const report: BuilderReport = {};
  let open: string[] | undefined;
  let fenced = false;
  for (const line of answer.split(/\r\n?|\n/).map((written) => written.trim())) {
    if (/^(?:```|~~~)/.test(line)) fenced = !fenced;
    const [, label, rest = ''] = LABEL.exec(line) ?? [];
    const section = SECTIONS.find((name) => name === label?.toLowerCase());
    if (section) open = report[section] = [];
    else if (!fenced && line.startsWith('#')) open = undefined;
    const text = (section ? rest : line).replace(/^(?:[-*+]|\d+[.)]) /, '').trim();
    if (text && !/^(?:```|~~~)/.test(text)) open?.push(text);
  }
  return report;
}

/** The first open question that the builder cannot go on without an answer to. */
export function blockingQuestion(report: BuilderReport): string | undefined {
  const lines = report['open questions'] ?? [];
  const at = lines.findIndex((line) => /\bblocking\b/i.test(line) && !NOT_BLOCKING.test(line) && !NOTHING.test(line));
  const question = oneLine(lines.slice(at, at + 3).join(' '), 1000);
  return at < 0 || /^\W*blocking\W*none\b/i.test(question) ? undefined : question;
}

/** What those sections say, as one line. What is not known is not called `none`. */
export function summaryOf(report: BuilderReport, ...sections: ReportSection[]): string {
  const said = sections.flatMap((section) => report[section] ?? []);
  const text = oneLine(said.filter((line) => !/^\W*(?:none|n\/a)\W*$/i.test(line)).join('; '), 500);
  return text || (said.length > 0 ? 'none' : 'not reported');
}
