import { stripVTControlCharacters } from 'node:util';

/** Outside text made safe for a terminal: no escape sequences, control codes or direction overrides. */
export function stripControls(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Outside text as one safe line of at most `limit` characters. */
export function oneLine(text: string, limit = 400): string {
  const line = stripControls(text.slice(0, limit * 16))
    .replace(/\s+/g, ' ')
    .trim();
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}

/** Outside text in a Markdown fence that nothing inside it can close. */
export function fence(text: string, info = 'text'): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`+/g)) longest = Math.max(longest, run.length);
  const marks = '`'.repeat(longest + 1);
  return `${marks}${info}\n${text.trimEnd()}\n${marks}`;
}

/** A word as a person would have to type it in a shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The first few of `items`, and a count of the rest. */
export function someOf(items: readonly string[], shown = 5): string {
  const rest = items.length - shown;
  return items.slice(0, shown).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** A number as it appears in names such as `batch-007`. */
export function threeDigits(number: number): string {
  return String(number).padStart(3, '0');
}
