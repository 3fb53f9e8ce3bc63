import { byParts, type KeyedSpan, type Kind, type Mixture, type Part } from '../../toolchains/judging-parts.ts';
import { parseSource } from '../../toolchains/syntax.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';

/** How to tell the tests inside a source file from its code; undefined where none of these versions has any. */
export async function inlineTestsOf(
  path: string,
  versions: readonly (string | undefined)[],
): Promise<Mixture | undefined> {
  const parts = new Map<string, Part[]>();
  let kind: Kind | undefined;
  for (const text of versions) {
    if (text === undefined || !TOOLCHAINS.some(({ syntax }) => syntax?.inline?.sign.test(text))) continue;
    const source = await parseSource(path, text);
    const spans = source?.syntax.inline?.find(source.root) ?? [];
    if (spans.length === 0) continue;
    parts.set(text, partsOf(text, spans));
    kind = source?.syntax.inline?.kind;
  }
  return kind && byParts(kind, (text) => parts.get(text) ?? [{ text }]);
}

/** The text cut at the whole lines that the spans cover. */
function partsOf(text: string, spans: readonly KeyedSpan[]): Part[] {
  const parts: Part[] = [];
  let at = 0;
  for (const { startIndex, endIndex, key } of spans.toSorted((a, b) => a.startIndex - b.startIndex)) {
    if (startIndex < at) continue;
    const start = Math.max(at, text.lastIndexOf('\n', startIndex) + 1);
    const end = text.indexOf('\n', endIndex) + 1 || text.length;
    parts.push({ text: text.slice(at, start) }, { text: text.slice(start, end), key });
    at = end;
  }
  return [...parts, { text: text.slice(at) }];
}
