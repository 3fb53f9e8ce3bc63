import { posix } from 'node:path';
import { RoundfixError } from '../system/errors.ts';
import type { FileSource } from './file-source.ts';
import { parseMarkdown, plainLabel, section } from './markdown.ts';
import { located, Problems } from './problem.ts';
import { PRD } from './spec-standing.ts';

/** An acceptance criterion that QA cannot reach, as the PRD declares it. */
export interface Declaration {
  criterion: string;
  reason: string;
  /** What will prove it instead. */
  satisfiedBy: string;
}

const FIELDS = ['criterion', 'reason', 'satisfied-by'];

/** The declarations of the Spec in `folder`, or else what keeps them from being read. */
export async function loadDeclarations(
  source: FileSource,
  folder: string,
): Promise<{ declarations: Declaration[]; fault?: string }> {
  const prd = new Problems(posix.join(folder, PRD));
  const read = await prd.attempt(async () => readDeclarations((await source.read(prd.file))?.text ?? '', prd.file));
  return { declarations: read ?? [], fault: prd.errors[0] && located(prd.errors[0]) };
}

/** The declarations under a PRD's `## Unreachable Acceptance`: one for each top-level bullet. */
export function readDeclarations(prd: string, file: string): Declaration[] {
  const bullets: { line: number; lines: string[] }[] = [];
  for (const block of section(parseMarkdown(prd, file), 'Unreachable Acceptance') ?? []) {
    if (block.kind === 'item' && block.depth === 0) bullets.push({ line: block.line, lines: [] });
    else if (block.depth === 0) continue;
    if ('text' in block) bullets.at(-1)?.lines.push(block.text);
  }
  return bullets.map(({ line, lines }) => {
    const fields = readFields(lines.join('\n'));
    const required = (name: string): string => {
      const value = fields.get(name);
      if (value) return value;
      throw new RoundfixError('preflight', `this Unreachable Acceptance declaration has no \`${name}\``, {
        file,
        line,
        hint: 'Give each declaration `criterion:`, `reason:` and `satisfied-by:`, one to a line.',
      });
    };
    return { criterion: required('criterion'), reason: required('reason'), satisfiedBy: required('satisfied-by') };
  });
}

/** Whether a QA row's words name this criterion: all of it, a label such as `AC-3` that leads it, or all but that. */
export function namesCriterion(words: string, { criterion }: Declaration): boolean {
  const plain = (text: string): string => plainLabel(text.normalize('NFC').replace(/["'“”‘’]/g, '')).replace(/\.$/, '');
  const [, label, rest] = /^(\D{0,20}\d[\d.]{0,8})(?::| [—–-]) (.*)/.exec(plain(criterion)) ?? [];
  return [plain(criterion), label, rest].includes(plain(words));
}

function readFields(text: string): Map<string, string> {
  const fields = new Map<string, string>();
  let current = '';
  for (const line of text.split('\n')) {
    const colon = line.indexOf(':');
    const label = plainLabel(line.slice(0, Math.max(colon, 0))).replace(/[ _]/, '-');
    const opens = FIELDS.includes(label);
    if (opens) current = label;
    const value = (opens ? line.slice(colon + 1).replace(/^\*\*/, '') : line).trim();
    const earlier = fields.get(current);
    fields.set(current, earlier ? `${earlier} ${value}` : value);
  }
  return fields;
}
