import { withoutTags } from './markup.ts';

/** `review` where the reviewer gave none. */
export type Severity = 'critical' | 'major' | 'minor' | 'nitpick' | 'review';

// Only what a bot itself calls trivial is a nitpick, because nitpicks are left out by default.
const SEVERITIES = new Map<string, Severity>([
  ['critical', 'critical'],
  ['p0', 'critical'],
  ['major', 'major'],
  ['high', 'major'],
  ['p1', 'major'],
  ['minor', 'minor'],
  ['medium', 'minor'],
  ['low', 'minor'],
  ['p2', 'minor'],
  ['p3', 'minor'],
  ['trivial', 'nitpick'],
]);
const KINDS = /^(potential issue|refactor suggestion|verification agent|codebase verification|nitpick( assertive)?)$/;
const BADGE =
  /(?:!\[|alt=")(critical|high|medium|low|p[0-3])(?: badge| priority| severity)?[\]"]|^\*\*(critical|high|medium|low) severity\*\*|^[^\w\n]{0,8}\[(p[0-3])\] /im;

/**
 * Reads the line with which CodeRabbit opens a finding; undefined if this is no such line.
 * Its parts have changed order, emphasis and separator over time, so they are known by their words.
 */
export function readHeader(line: string): { severity?: Severity } | undefined {
  const parts = withoutTags(line)
    .split(/[|·]/)
    .map(
      (part) =>
        part
          .replace(/:\w{1,40}:/g, '')
          .toLowerCase()
          .match(/[a-z\d]+/g) ?? [],
    )
    .map((words) => words.join(' '));
  const named = parts.map((part) => SEVERITIES.get(part)).find(Boolean);
  const kind = parts.find((part) => KINDS.test(part));
  if (named || kind) return { severity: named ?? (kind?.startsWith('nitpick') ? 'nitpick' : undefined) };
  const isUnknownHeader = parts.length > 1 && /^[_*<]/.test(line) && !/[`.]/.test(withoutTags(line));
  return isUnknownHeader ? {} : undefined;
}

/** The severity that Gemini, Codex, Copilot and Greptile show as an image, Bugbot as a bold line, and others as `[P1]`. */
export function badgeSeverity(text: string): Severity | undefined {
  const [, image, line, lead] = BADGE.exec(text) ?? [];
  return SEVERITIES.get((image ?? line ?? lead ?? '').toLowerCase());
}
