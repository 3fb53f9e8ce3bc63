/** A sentence, a line, or as much of one as can stand for itself. */
const PART = /[^\n]{1,150}?(?:(?<!\d)[.!?] +|\n+|$)|[^\n]{1,150} |[^\n]{1,150}|\n+/gu;
const CAVEAT =
  /n['’]t\b|\b(?:not|cannot|unable|skip(?:ped|s)|left|omitted|assum\w+|un(?:tested|done|finished|verified)|todo|caveats?|however|stub(?:bed|s)?|hard-?coded|workaround|placeholder|for now)\b/i;
const GAP = '[…]';

/** An agent's message within bounds. Its opening and its caveats are kept first, then its end, then its start. */
export function shorten(text: string, characters: number, lines: number): string {
  if (text.length <= characters && text.split('\n').length <= lines) return text;
  const parts = text.match(PART) ?? [];
  const all = [...parts.keys()];
  const kept = new Set<number>();
  const used = { characters: 0, lines: 0 };
  /** Takes parts in order, while all that is kept stays within `share` of the bounds. */
  const keep = (order: readonly number[], share: number): void => {
    for (const index of order.filter((each) => !kept.has(each))) {
      const part = parts[index] ?? '';
      const breaks = part.split('\n').length - 1;
      const joinsLine = kept.has(index + 1) || (kept.has(index - 1) && !parts[index - 1]?.endsWith('\n'));
      const next = {
        characters: used.characters + part.length,
        lines: used.lines + (joinsLine ? breaks : Math.max(breaks, 1)),
      };
      if (next.characters > characters * share || next.lines > Math.ceil(lines * share)) return;
      Object.assign(used, next);
      kept.add(index);
    }
  };

  const caveats = all.filter((index) => CAVEAT.test(parts[index] ?? '')).reverse();
  keep(lines > 1 ? [0] : [...caveats, 0].slice(0, 1), 1);
  keep(caveats, 0.7);
  keep(all.toReversed(), 0.8);
  keep(all, 1);
  const shown = all.filter((index) => kept.has(index));
  const textAt = (index: number): string =>
    index === all.at(-1) || kept.has(index + 1) ? (parts[index] ?? '') : `${parts[index]?.trimEnd()} ${GAP}\n`;
  return `${kept.has(0) ? '' : `${GAP} `}${shown.map(textAt).join('')}`.trimEnd();
}
