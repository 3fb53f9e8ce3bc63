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

type ReportSection = (typeof SECTIONS)[number];

/** The lines of each section that a builder wrote, without their bullets. */
export type BuilderReport = Partial<Record<ReportSection, string[]>>;

const LABEL = new RegExp(
  String.raw`^[#*_\s-]{0,12}(?:\d\d?[.)] [*_]{0,2})?(${SECTIONS.join('|')})(?: for (?:the )?\w+)?( \([^)]{0,99}\))?[*_]{0,2}(?::[*_]{0,2}(.*))?$`,
  'i',
);
const FENCE = /^(?:```|~~~)/;
const NOTHING = /^\W{0,12}(?:none|n\/a|nothing|no|false)\b(?! (?!at |so far|for now|yet)\w)/i;
const NOT_BLOCKING = /\b(?:non|not|no|none|nothing|isn.t)\b(?:\W{1,3}(?:is|are|a))?\W{0,3}block|\bnonblock/i;
/** The word as a tag, and not as in "blocking I/O". */
const BLOCKING =
  /(?:^|[[(*_,;:?.–—-]\s?|\b(?:is|are) )block(?:ing|er)(?: (?:open )?questions?)?\b(?! (?:I\/O|calls?|reads?|writes?|mode)\b)/i;
/** A blocking question that stands outside its section. */
const STRAY_QUESTION =
  /^[#*_`\s-]{0,12}(?:BLOCKED|Blocking (?:open )?questions?|BLOCKING(?: QUESTION)?)[*_`]{0,2}(?::|$)/;

/** Reads a builder's report, whether its sections are headings or labels. A missing section stays missing. */
export function readBuilderReport(answer: string): BuilderReport {
  const report: BuilderReport = {};
  let open: string[] | undefined;
  const strayQuestions: string[] = [];
  let inLog = false;
  for (const line of answer.split(/\r\n?|\n/).map((written) => written.trim())) {
    // The whole report may be in a fence, but what a test run printed is no part of its structure.
    if (FENCE.test(line)) inLog = !inLog && open !== undefined && open === report['test run'];
    if (FENCE.test(line) || inLog) continue;
    const [, label, remark = '', rest = ''] = LABEL.exec(line) ?? [];
    const section = SECTIONS.find((name) => name === label?.toLowerCase());
    if (section) open = report[section] = /^ \(blocking\)$/i.test(remark) ? ['blocking:'] : [];
    else if (STRAY_QUESTION.test(line) && (!open || open !== report['open questions'])) open = strayQuestions;
    else if (line.startsWith('#') && !/blocking/i.test(line)) open = undefined;
    const text = (section ? rest : line).replace(/^(?:[-*+]|#{1,6}|\d+[.)]) /, '').trim();
    if (text) open?.push(text);
  }
  if (strayQuestions.length > 0) report['open questions'] = [...strayQuestions, ...(report['open questions'] ?? [])];
  return report;
}

/** The first open question that the builder cannot go on without an answer to. */
export function blockingQuestion(report: BuilderReport): string | undefined {
  const lines = (report['open questions'] ?? []).map((line) => oneLine(line.replace(/BLOCKED/, 'blocking'), 1000));
  for (const [at, line] of lines.entries()) {
    const tag = NOT_BLOCKING.test(line) ? null : BLOCKING.exec(line);
    if (!tag) continue;
    // The tag may head the question, or be a field under it.
    const after = [line.slice(tag.index + tag[0].length), ...lines.slice(at + 1, at + 3)].join('; ');
    if (NOTHING.test(after) && (tag.index < 3 || /^\W*:/.test(after))) continue;
    const isField = tag.index < 3 && /^\W*(?:yes|true)\b/i.test(after);
    return oneLine(lines.slice(isField ? Math.max(at - 1, 0) : at, at + 3).join(' '), 1000);
  }
  return undefined;
}

/** What those sections say, as one line. What is not known is not called `none`. */
export function summaryOf(report: BuilderReport, ...sections: ReportSection[]): string {
  const said = sections.flatMap((section) => report[section] ?? []);
  const text = oneLine(said.filter((line) => !/^\W*(?:none|n\/a)\W*$/i.test(line)).join('; '), 500);
  return text || (said.length > 0 ? 'none' : 'not reported');
}
