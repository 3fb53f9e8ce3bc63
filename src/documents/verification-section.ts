import { oneLine } from '../system/text.ts';
import { codeSpans } from './code-spans.ts';
import type { Block, BlockOf } from './markdown.ts';
import type { Problems } from './problem.ts';
import { strictScript } from './verification-script.ts';

export interface WrittenCommand {
  command: string;
  line: number;
  /** The rest of its bullet. */
  remark?: string;
}

const SHELLS = new Set(['', 'sh', 'bash', 'zsh', 'shell', 'console', 'shell-session', 'terminal']);
const OPENS_A_BLOCK = /^(?:if|for|while|until|case)\s|[{(]$|<<-?\s?['"]?\w/;
const PREPARES_THE_SHELL = /^(?:cd|export|set|unset|source|umask|\.)\s|^\w+=(?:\S*|"[^"]*"|'[^']*'|\$\(.*\))$/;
const QUOTED_OR_COMMENT = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(\s#.*)/g;

/** The commands under `## Verification`: each bullet's first code span, and the lines of each shell fence. */
export function readCommands(blocks: readonly Block[], problems: Problems): WrittenCommand[] {
  return blocks.flatMap((block, index) => {
    if (block.kind === 'heading' || (block.kind === 'html' && block.text.startsWith('<!--'))) return [];
    if (block.kind === 'code' && !block.closed) {
      problems.error(block.line, 'this code fence is never closed', 'End it with a line of three backticks.');
    }
    const commands = commandsOf(block, blocks[index - 1], problems);
    if (commands.length === 0 && !introducesFence(block, blocks[index + 1])) {
      const shown = block.kind === 'table' ? 'a table' : `"${oneLine(block.text, 60)}"`;
      problems.warn(
        block.line,
        `${shown} under ## Verification gives no command, so nothing checks it`,
        'Write it as a bullet with the command in backticks, or move it to another section.',
      );
    }
    return commands;
  });
}

function commandsOf(block: Block, previous: Block | undefined, problems: Problems): WrittenCommand[] {
  if (block.kind === 'code') return isScript(block, previous) ? fencedCommands(block, problems) : [];
  if (block.kind !== 'item') return [];
  const [span] = codeSpans(block.text);
  if (!span?.code) return [];
  return [{ command: span.code, line: block.line, remark: block.text.slice(span.end) }];
}

function introducesFence(block: Block, next: Block | undefined): boolean {
  return block.kind === 'item' && next?.kind === 'code' && next.depth > block.depth;
}

/** A fence with no language may instead show what a command prints. */
function isScript(fence: BlockOf<'code'>, previous: Block | undefined): boolean {
  if (fence.language !== '') return SHELLS.has(fence.language);
  if (previous?.kind !== 'paragraph' && previous?.kind !== 'item') return true;
  return !/(?:expect(?:ed|s)?|output|prints)\W{0,3}$/i.test(previous.text);
}

function fencedCommands(fence: BlockOf<'code'>, problems: Problems): WrittenCommand[] {
  const lines = logicalLines(fence);
  // A construct that spans lines cannot be run a line at a time.
  if (lines.some(({ command }) => staysOpen(command))) {
    const line = fence.line + 1 + fence.text.split('\n').findIndex((text) => text.trim() !== '');
    return [{ command: strictScript(fence.text.trim(), line, problems), line: fence.line + 1 }];
  }
  const preparation: string[] = [];
  return lines.flatMap(({ command, line }, index) => {
    const written = { command: [...preparation, command].join(' && '), line };
    const code = withoutComment(command);
    if (!PREPARES_THE_SHELL.test(code) || /[;&|]/.test(code) || index === lines.length - 1) return [written];
    preparation.push(code);
    return [];
  });
}

/** Left on a line that is joined to the next, a comment would swallow that one. */
function withoutComment(line: string): string {
  return line.replace(QUOTED_OR_COMMENT, (part, comment?: string) => (comment ? '' : part)).trimEnd();
}

function staysOpen(command: string): boolean {
  const unquoted = command.replace(QUOTED_OR_COMMENT, 'x');
  return /['"]/.test(unquoted) || (OPENS_A_BLOCK.test(unquoted) && !/;\s?(?:fi|done|esac)\b/.test(unquoted));
}

/** Joins continued lines and drops comments. In a transcript, only the lines after a `$` prompt count. */
function logicalLines(fence: BlockOf<'code'>): { command: string; line: number }[] {
  const written = fence.text.split('\n').map((text) => text.trim());
  const transcript = written.some((text) => text.startsWith('$ '));
  const lines: { command: string; line: number }[] = [];
  let continued = false;
  for (const [index, text] of written.entries()) {
    if (text === '' || text.startsWith('#') || (transcript && !continued && !text.startsWith('$ '))) continue;
    const code = withoutComment(text);
    const continues = /(?:\\|&&|\|)$/.test(code);
    const part = (continues ? code.replace(/\\$/, '') : text).replace(/^\$ /, '').trim();
    const last = lines.at(-1);
    if (continued && last) last.command += ` ${part}`;
    else lines.push({ command: part, line: fence.line + 1 + index });
    continued = continues;
  }
  return lines.filter(({ command }) => command.trim() !== '');
}
