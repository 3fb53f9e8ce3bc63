import { type ContextEntry, readContext } from './context-section.ts';
import { type Frontmatter, parseFrontmatter, setFrontmatter, textOf } from './frontmatter.ts';
import { type Block, blocksOf, section, sectionText, withSection } from './markdown.ts';
import { readBlocks } from './markdown-blocks.ts';
import { type Problem, Problems, refusalFor } from './problem.ts';
import { readCommands, type WrittenCommand } from './verification-section.ts';

const STATUSES = ['pending', 'in_progress', 'completed', 'failed'] as const;
export const TASK_TYPES = ['backend', 'frontend', 'data', 'infra', 'docs', 'test', 'chore', 'qa'] as const;

export type TaskStatus = (typeof STATUSES)[number];
export type TaskType = (typeof TASK_TYPES)[number];

export interface TaskDocument {
  /** Empty where the file has no `# ` heading. */
  title: string;
  type: TaskType;
  status: TaskStatus;
  verification: string[];
  /** The same commands, with where they stand. */
  written: WrittenCommand[];
  /** `verification: independent`: every command runs, even after one fails. */
  independent: boolean;
  /** `expect: no-change`. */
  expectsNoChange: boolean;
  context: ContextEntry[];
  /** The whole file. */
  text: string;
  frontmatter: Frontmatter;
  blocks: Block[];
  warnings: Problem[];
}

/** Reads a Task file, or refuses it with its first error. */
export function parseTask(text: string, file: string): TaskDocument {
  const problems = new Problems(file);
  const task = readTask(text, problems);
  if (problems.errors[0]) throw refusalFor(problems.errors[0]);
  return task;
}

/** Reads as much of a Task file as it can, and adds the rest to `problems`. */
export function readTask(text: string, problems: Problems): TaskDocument {
  const frontmatter = parseFrontmatter(text, problems.file);
  const blocks = readBlocks(frontmatter.body, problems.file, frontmatter.bodyLine);
  const choice = <T extends string>(key: string, allowed: readonly T[]): T | undefined =>
    readChoice(frontmatter, key, allowed, problems);

  const type = choice('type', TASK_TYPES);
  if (frontmatter.fields.type == null) {
    const lacking = frontmatter.present ? 'has no `type`' : 'does not start with frontmatter';
    problems.error(
      1,
      `this Task ${lacking}`,
      `Between two \`---\` lines at its top, set \`type:\` to one of ${TASK_TYPES.join(', ')}.`,
    );
  }
  const status = choice('status', STATUSES) ?? 'pending';
  const written = readCommands(section(blocks, 'Verification') ?? [], problems);
  // Roundfix owns the check of a QA Task, so that one needs no command.
  if (written.length === 0 && type !== 'qa') {
    problems.error(
      problems.warnings[0]?.line,
      'this Task has no Verification command',
      'Under `## Verification`, add a bullet such as - `npm test`, which exits 0 once the Task is done.',
    );
  }
  return {
    title: titleOf(blocks),
    type: type ?? 'chore',
    status,
    verification: written.map(({ command }) => command),
    written,
    independent: choice('verification', ['independent']) !== undefined,
    expectsNoChange: choice('expect', ['no-change']) !== undefined,
    context: readContext(section(blocks, 'Context') ?? [], problems),
    text,
    frontmatter,
    blocks,
    warnings: problems.warnings,
  };
}

export function withStatus(text: string, status: TaskStatus, file: string): string {
  return setFrontmatter(text, 'status', status, file);
}

/** What a Task asks for: its text, whatever its status and its line ends. */
export function wordingOf({ text, path }: { text: string; path: string }): string {
  return withStatus(text, 'pending', path).replaceAll('\r\n', '\n').trimEnd();
}

/** What an agent wrote under `## Result`. Its frontmatter is never read, so it may have broken that. */
export function resultSection(text: string, file: string): string | undefined {
  return sectionText(`# Task\n\n${text}`, 'Result', file) || undefined;
}

export function withResult(text: string, result: string, file: string): string {
  return withSection(text, 'Result', result, file);
}

function readChoice<T extends string>(
  { fields, lineOf }: Frontmatter,
  key: string,
  allowed: readonly T[],
  problems: Problems,
): T | undefined {
  if (fields[key] == null) return undefined;
  const spelling = (word: string): string =>
    word
      .toLowerCase()
      .replace(/[ -]/g, '_')
      .replace(/^done$/, 'completed');
  const value = allowed.find((word) => spelling(word) === spelling(textOf(fields[key])));
  if (value) return value;
  const options = allowed.length > 1 ? `one of ${allowed.join(', ')}` : `${allowed[0]}, or remove the line`;
  problems.error(lineOf([key]), `${JSON.stringify(fields[key])} is not a valid \`${key}\``, `Set it to ${options}.`);
  return undefined;
}

function titleOf(blocks: readonly Block[]): string {
  const heading = blocksOf(blocks, 'heading').find(({ level }) => level === 1)?.text ?? '';
  return heading
    .replace(/^Task\s[^:]*:/i, '')
    .trim()
    .replace(/[\n\u00a0]/g, ' ');
}
