import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodeText, readTextFile } from '../system/decode-text.ts';
import { RoundfixError } from '../system/errors.ts';
import { listFolder, writeAtomic } from '../system/files.ts';
import { threeDigits } from '../system/text.ts';
import { parseFrontmatter, renderFrontmatter, textOf } from './frontmatter.ts';
import {
  type IssueDraft,
  issueFileName,
  parseIssue,
  type ReviewIssue,
  type RoundOrigin,
  type RoundStamp,
  renderIssue,
  withDecision,
} from './review-issue.ts';

export interface Round extends RoundStamp {
  folder: string;
  issues: ReviewIssue[];
}

export const roundFolder = (root: string, round: number): string => join(root, `round-${threeDigits(round)}`);

/** The Rounds in a folder, oldest first. With `pr`, only those of that pull request. */
export function readRounds(root: string, pr?: string): Round[] {
  return numbered(root, /^round-(\d+)$/).flatMap(({ path: folder, number }) => {
    const stamp = readStamp(join(folder, 'round.md'), number);
    if (!stamp || (pr !== undefined && stamp.pr !== pr)) return [];
    const files = numbered(folder, /^issue_(\d+)\.md$/);
    return { ...stamp, folder, issues: files.map(({ path }) => parseIssue(readTextFile(path)?.text ?? '', path)) };
  });
}

export function nextRoundNumber(root: string): number {
  return (numbered(root, /^round-(\d+)$/).at(-1)?.number ?? 0) + 1;
}

/** Writes a Round, whole or not at all. It never replaces one. */
export function writeRound(
  root: string,
  origin: RoundOrigin,
  drafts: readonly IssueDraft[],
  round = nextRoundNumber(root),
): Round {
  const folder = roundFolder(root, round);
  if (existsSync(folder)) {
    throw new RoundfixError('preflight', `${folder} exists already`, { hint: 'Use --round auto.' });
  }
  const stamp = { ...origin, round, createdAt: new Date().toISOString().replace(/\.\d+/, '') };
  const issues = drafts.map((draft, index): ReviewIssue => {
    const [number, status] = [index + 1, draft.duplicateOf ? 'duplicated' : 'pending'] as const;
    return {
      ...draft,
      number,
      status,
      path: join(folder, issueFileName(number)),
      text: renderIssue(stamp, number, draft),
    };
  });
  mkdirSync(root, { recursive: true });
  const scratch = mkdtempSync(join(root, '.round-'));
  try {
    const draft = join(scratch, 'round');
    mkdirSync(draft);
    writeFileSync(join(draft, 'round.md'), renderRound(stamp, issues.length));
    for (const { number, text } of issues) writeFileSync(join(draft, issueFileName(number)), text);
    renameSync(draft, folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return { ...stamp, folder, issues };
}

/** Writes a decision into the issue's file as that is now, and into `issue`. */
export function saveDecision(issue: ReviewIssue, decision: Parameters<typeof withDecision>[1]): void {
  const { text = issue.text, encoding } = readTextFile(issue.path) ?? {};
  const edited = withDecision({ ...issue, text }, decision);
  writeAtomic(issue.path, encodeText(edited, encoding));
  Object.assign(issue, parseIssue(edited, issue.path));
}

function renderRound(stamp: RoundStamp, count: number): string {
  const frontmatter = renderFrontmatter({
    source: stamp.source,
    pr: stamp.pr,
    round: stamp.round,
    round_created_at: stamp.createdAt,
    head_repository: stamp.headRepository,
    head_branch: stamp.headBranch,
    head_sha: stamp.headSha,
    issue_count: count,
  });
  return `${frontmatter}\n# Round ${threeDigits(stamp.round)}\n\nFetched ${count} Review Issue(s).\n`;
}

function readStamp(path: string, round: number): RoundStamp | undefined {
  const file = readTextFile(path);
  if (!file) return undefined;
  const { fields } = parseFrontmatter(file.text, path);
  return {
    round,
    source: textOf(fields.source),
    pr: textOf(fields.pr),
    createdAt: textOf(fields.round_created_at),
    headRepository: textOf(fields.head_repository),
    headBranch: textOf(fields.head_branch),
    headSha: textOf(fields.head_sha),
  };
}

/** In the order of their numbers, which past 999 is not that of their names. */
function numbered(folder: string, pattern: RegExp): { path: string; number: number }[] {
  return listFolder(folder)
    .filter((name) => pattern.test(name))
    .map((name) => ({ path: join(folder, name), number: Number(pattern.exec(name)?.[1]) }))
    .sort((a, b) => a.number - b.number);
}
