import { splitLines } from '../line-ends.ts';
import { appendSection, blocksOf, parseMarkdown } from '../markdown.ts';
import { asProse, plainWords, unbroken } from '../tidy-markdown.ts';

export const KNOWN_ISSUES_FILE = 'docs/known-issues.md';

export interface KnownIssue {
  number: number;
  title: string;
  /** What follows `Status:`, such as `open`, `fixed in round 4` or `deferred: <why>`. */
  status: string;
  /** The index of that line, where it has one. */
  statusAt?: number;
  /** All that is under its heading. */
  text: string;
}

const STATUS = /^(?:[-*] )?[*_]{0,2}status[*_]{0,2}:[*_]{0,2}/i;

/** The entries, each a heading such as `## #3 uploads time out` with a `Status:` line under it. */
export function readKnownIssues(text: string): KnownIssue[] {
  const lines = splitLines(text);
  const headings = blocksOf(parseMarkdown(text, KNOWN_ISSUES_FILE), 'heading');
  return headings.flatMap((heading, index) => {
    const [, number, title = ''] = /^#(\d+):? (.*)/.exec(plainWords(heading.text)) ?? [];
    if (number === undefined) return [];
    const own = lines.slice(heading.line, (headings[index + 1]?.line ?? lines.length + 1) - 1);
    const at = own.findIndex((line) => STATUS.test(line));
    const status = plainWords(own[at] ?? 'open')
      .replace(STATUS, '')
      .trim();
    return {
      number: Number(number),
      title,
      status,
      statusAt: at < 0 ? undefined : heading.line + at,
      text: own.join(''),
    };
  });
}

export const isFixed = ({ status }: KnownIssue): boolean => /^fixed/i.test(status);

/** A deferral counts only with its reason. */
export const isDeferred = ({ status }: KnownIssue): boolean => /^deferred\W+\S/i.test(status);

/** `text` with one more open entry, under the next free number. */
export function withKnownIssue(text: string, title: string, details: string): string {
  const taken = [...text.matchAll(/^#+ #?(\d{1,6})\b/gm)].map(([, number]) => Number(number));
  const heading = unbroken(`#${Math.max(0, ...taken) + 1} ${asProse(title)}`);
  return appendSection(text || '# Known issues\n', heading, `Status: open\n\n${details}`);
}

export function withIssueStatus(text: string, number: number, status: string): string {
  const at = readKnownIssues(text).find((issue) => issue.number === number)?.statusAt;
  return splitLines(text)
    .map((line, index) =>
      index === at ? `${unbroken(`Status: ${asProse(status)}`)}${line.slice(line.trimEnd().length)}` : line,
    )
    .join('');
}
