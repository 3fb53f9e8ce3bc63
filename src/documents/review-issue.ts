import { RoundfixError } from '../system/errors.ts';
import { oneLine, stripControls, threeDigits } from '../system/text.ts';
import { parseFrontmatter, renderFrontmatter, setFrontmatter, textOf } from './frontmatter.ts';
import { withLineEndsOf } from './line-ends.ts';

const STATUSES = ['pending', 'valid', 'invalid', 'resolved', 'duplicated', 'failed'] as const;
export type IssueStatus = (typeof STATUSES)[number];

/** What a Round and each of its Review Issues say of where they come from. */
export interface RoundOrigin {
  source: string;
  /** Empty for a review of local work. */
  pr: string;
  headRepository: string;
  headBranch: string;
  headSha: string;
}

export interface RoundStamp extends RoundOrigin {
  round: number;
  createdAt: string;
}

/** A finding, as it goes into a Review Issue file. */
export interface IssueDraft {
  title: string;
  comment: string;
  file: string;
  /** 0 where the finding is about no one line. */
  line: number;
  /** `critical`, `major`, `minor`, `nitpick`, or `review` where the reviewer gave none. */
  severity: string;
  author: string;
  /** The same in every Round that holds this finding. */
  sourceRef: string;
  reviewHash: string;
  /** Changes when a person replies to the finding or reopens it, and so asks for a new answer. */
  revision?: string;
  reviewId?: string;
  submittedAt?: string;
  /** The path of the Review Issue that it repeats. */
  duplicateOf?: string;
}

/** The part of a Review Issue that an agent decides. */
export interface Decision {
  status: IssueStatus;
  terminalReason?: string;
  /** The text under `## Triage`. */
  triage?: string;
}

export interface ReviewIssue extends IssueDraft, Decision {
  path: string;
  number: number;
  text: string;
}

const UNREVIEWED = '- Decision: `UNREVIEWED`\n- Notes:';

export const isTerminal = ({ status }: Decision): boolean => ['resolved', 'invalid', 'duplicated'].includes(status);

export const issueFileName = (number: number): string => `issue_${threeDigits(number)}.md`;

export function renderIssue(stamp: RoundStamp, number: number, draft: IssueDraft): string {
  const frontmatter = renderFrontmatter({
    source: stamp.source,
    pr: stamp.pr,
    round: stamp.round,
    round_created_at: stamp.createdAt,
    status: draft.duplicateOf ? 'duplicated' : 'pending',
    head_repository: stamp.headRepository,
    head_branch: stamp.headBranch,
    head_sha: stamp.headSha,
    file: draft.file,
    line: draft.line,
    severity: draft.severity,
    author: draft.author,
    source_ref: draft.sourceRef,
    review_hash: draft.reviewHash,
    duplicate_of: draft.duplicateOf ?? '',
    source_review_id: draft.reviewId ?? '',
    source_review_submitted_at: draft.submittedAt ?? '',
    revision: draft.revision,
  });
  const heading = `# Issue ${threeDigits(number)}: ${oneLine(draft.title)}`;
  return `${frontmatter}\n${heading}\n\n## Review Comment\n\n${draft.comment.trim()}\n\n## Triage\n\n${UNREVIEWED}\n`;
}

export function parseIssue(text: string, path: string): ReviewIssue {
  const { fields, body, lineOf } = parseFrontmatter(text, path);
  const status = statusOf(textOf(fields.status));
  if (status === undefined) {
    const hint = `Use one of: ${STATUSES.join(', ')}.`;
    const message = `"${textOf(fields.status)}" is not the status of a Review Issue`;
    throw new RoundfixError('preflight', message, { file: path, line: lineOf(['status']), hint });
  }
  const [before, triage] = splitAtTriage(body.replace(/\r\n?/g, '\n'));
  const optional = (key: string): string | undefined => textOf(fields[key]) || undefined;
  return {
    path,
    text,
    number: Number(/(\d+)\.md$/.exec(path.slice(-24))?.[1] ?? 0),
    status,
    terminalReason: optional('terminal_reason'),
    triage: triage?.trim(),
    title: /^# (?:Issue \d+: )?(.*)/m.exec(before)?.[1]?.trim() ?? '',
    comment:
      /^## Review Comment\n(.*)/ms
        .exec(before)?.[1]
        ?.replace(/## Triage[ \t]*$/i, '')
        .trim() ?? '',
    file: textOf(fields.file),
    line: Number(textOf(fields.line)) || 0,
    severity: textOf(fields.severity),
    author: textOf(fields.author),
    sourceRef: textOf(fields.source_ref),
    reviewHash: textOf(fields.review_hash),
    revision: optional('revision'),
    reviewId: optional('source_review_id'),
    submittedAt: optional('source_review_submitted_at'),
    duplicateOf: optional('duplicate_of'),
  };
}

/** What an agent wrote into its copy of a Review Issue. It never throws: what cannot be read is `pending`. */
export function readDecision(written: string): Decision {
  const text = stripControls(written);
  const frontmatter = text.split(/^---[ \t]*$/m)[1] ?? '';
  const line = (key: string): string =>
    [...frontmatter.matchAll(new RegExp(`^${key}:(.*)`, 'gm'))].at(-1)?.[1]?.trim() ?? '';
  const parsed = parseIfPossible(text);
  // To YAML, a colon, a bracket or a ` #` in an unquoted reason is syntax. What was meant is plain all the same.
  const reason = line('terminal_reason');
  const isMisread = /^[[{]|^[^"'|>#].* #/.test(reason);
  const meant = parsed && !isMisread ? parsed.terminalReason : unquoted(reason);
  const status = parsed?.status ?? statusOf(unquoted(line('status'))) ?? 'pending';
  return {
    // Only Roundfix may call an issue a duplicate.
    status: status === 'duplicated' ? 'pending' : status,
    terminalReason: oneLine(meant ?? '') || undefined,
    triage: splitAtTriage(text)[1]?.trim(),
  };
}

function parseIfPossible(text: string): ReviewIssue | undefined {
  try {
    return parseIssue(text, 'the Review Issue');
  } catch (error) {
    if (error instanceof RoundfixError) return undefined;
    throw error;
  }
}

function unquoted(value: string): string {
  return value.replace(/^(["'])(.*)\1$/, '$2');
}

/** The file's text with a decision in it. Every other byte stays. */
export function withDecision({ text, path }: ReviewIssue, decision: Decision & { duplicateOf?: string }): string {
  const { status, terminalReason, triage, duplicateOf } = decision;
  let edited = setFrontmatter(text, 'status', status, path);
  edited = setFrontmatter(edited, 'terminal_reason', (status !== 'resolved' && terminalReason) || undefined, path);
  if (duplicateOf) edited = setFrontmatter(edited, 'duplicate_of', duplicateOf, path);
  if (triage === undefined) return edited;
  const [before, old] = splitAtTriage(edited);
  return before + withLineEndsOf(text, `${old === undefined ? '\n## Triage' : ''}\n\n${triage}\n`);
}

function statusOf(written: string): IssueStatus | undefined {
  return STATUSES.find((status) => status === written.toLowerCase());
}

/** Splits just after the last such heading, since the reviewer's comment may hold one too. */
function splitAtTriage(text: string): [before: string, triage?: string] {
  const heading = [...text.matchAll(/^## Triage[ \t]*$/gim)].at(-1);
  const end = heading && heading.index + heading[0].length;
  return end === undefined ? [text] : [text.slice(0, end), text.slice(end)];
}
