interface CodeSpan {
  code: string;
  /** Offsets of its first backtick, and just past its last. */
  start: number;
  end: number;
}

/** The code spans of inline Markdown. As CommonMark has it, a run of backticks is closed by one of equal length. */
export function codeSpans(inline: string): CodeSpan[] {
  const runs = [...inline.matchAll(/`+/g)].map((run) => ({ at: run.index, length: run[0].length, closedAt: -1 }));
  const next = new Map<number, number>();
  for (const run of runs.toReversed()) {
    run.closedAt = next.get(run.length) ?? -1;
    next.set(run.length, run.at);
  }
  const spans: CodeSpan[] = [];
  for (const { at, length, closedAt } of runs) {
    if (closedAt < 0 || at < (spans.at(-1)?.end ?? 0) || inline[at - 1] === '\\') continue;
    const code = inline.slice(at + length, closedAt).replace(/\n[ \t]*/g, ' ');
    spans.push({ code: code.trim(), start: at, end: closedAt + length });
  }
  return spans;
}

/** `code` as a span that reads back the same, whatever backticks it holds. */
export function codeSpan(code: string): string {
  const runs = new Set(code.match(/`+/g));
  let marks = '`';
  while (runs.has(marks)) marks += '`';
  return /^`|`$/.test(code) ? `${marks} ${code} ${marks}` : marks + code + marks;
}
