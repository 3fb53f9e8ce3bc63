import { type BodyFindings, type BodyItem, bodyItem, counted, splitItems } from './body-item.ts';
import { type Details, detailsOf, mask, withoutDetails } from './markup.ts';
import { readHeader, type Severity } from './severity.ts';

const FINDINGS =
  /(nitpick|outside diff range|duplicate|minor|major|critical|other|actionable|review|failed to post) comments|follow-ups|failed to post/i;
const NO_FINDINGS = /additional|files|commits|context|learnings|details|checks|tools|instructions|prompt/i;
const COUNT = /(?: \((\d+)\)|: (\d+))$/;
const HEADING = /^(?:#+ |\*\*)(?<name>[^\n*()]{1,80}) \((?<count>\d+)\)/gm;
const ITEM = /^(?:Line range hint )?`L?(?<line>\d+)(?:-L?\d+)?`(?:, `[\d-]+`)*:/gm;
const PLACE = /(?<![\w@./[\]()+-])(?<file>[\w@./[\]()+-]+):(?<line>\d+)(?:-\d+)?/;

/** The findings in the collapsed sections of a CodeRabbit review. */
export function readCodeRabbitBody(body: string): BodyFindings {
  // The outside-diff section comes as a quotation.
  const text = body.replace(/(?:^>.*\n?)+/gm, (quote) =>
    quote.includes('<summary>') ? quote.replace(/^> ?/gm, '') : quote,
  );
  const blocks = detailsOf(text);
  const headings = [...mask(withBlank(text, blocks)).matchAll(HEADING)].filter(([heading]) => FINDINGS.test(heading));
  const sections = headings.map(({ index, groups = {} }, position) => {
    const end = headings[position + 1]?.index ?? text.length;
    const under = blocks.filter((block) => block.start > index && block.start < end && !isSection(block));
    return { name: groups.name ?? '', count: Number(groups.count), blocks: under };
  });
  const claimed = new Set(sections.flatMap((section) => section.blocks));
  for (const block of blocks.filter((candidate) => !claimed.has(candidate))) {
    const [, inBrackets, afterColon] = COUNT.exec(block.summary) ?? [];
    const name = block.summary.replace(COUNT, '');
    if (name === block.summary || NO_FINDINGS.test(name)) continue;
    sections.push({ name, count: Number(inBrackets ?? afterColon), blocks: detailsOf(block.content) });
  }
  const read = sections.map(({ name, count, blocks: inner }): BodyFindings => {
    if (!FINDINGS.test(name))
      return { items: [], doubts: [`the section "${name} (${count})" is unknown, and was not read`] };
    return counted(
      name,
      count,
      inner.flatMap(itemsOf).map((item) => withDefault(item, name)),
    );
  });
  return { items: read.flatMap(({ items }) => items), doubts: read.flatMap(({ doubts }) => doubts) };
}

/** A file's block is counted too, but its name does not end in a word of its own. */
function isSection({ summary }: Details): boolean {
  return COUNT.test(summary) && (FINDINGS.test(summary) || / \p{L}+ \(/u.test(summary));
}

/** `text` at the same length, with its blocks blanked out. */
function withBlank(text: string, blocks: readonly Details[]): string {
  const parts = blocks.map(
    ({ start, end }, index) => text.slice(blocks[index - 1]?.end ?? 0, start) + ' '.repeat(end - start),
  );
  return parts.join('') + text.slice(blocks.at(-1)?.end ?? 0);
}

/** A block holds the findings of one file or, in newer reviews, a single finding. */
function itemsOf({ summary, content }: Details): BodyItem[] {
  const inner = content.replace(/<\/?blockquote>/g, '').trim();
  if (COUNT.test(summary)) {
    const file = summary.replace(COUNT, '').replace(/-\d+-\d+$/, '');
    const items = splitItems(inner, ITEM, 'coderabbit', file);
    if (items.length > 0) return items;
  }
  const [firstLine = ''] = inner.split('\n', 1);
  const leadsWithPlace = /^`[^`]+:[\d-]+`:?\s*$/.test(firstLine);
  const place = PLACE.exec(leadsWithPlace ? firstLine : summary)?.groups;
  if (!place || (!leadsWithPlace && /prompt for/i.test(summary))) return [];
  const text = inner.slice(leadsWithPlace ? firstLine.length : 0).replace(ITEM, '');
  const item = bodyItem(text, 'coderabbit', place.file, place.line);
  const labels = summary
    .replace(PLACE, '')
    .split(/[|·]/)
    .map((part) => part.trim());
  const named = labels.find((label) => /\w/.test(label) && !readHeader(label));
  const severity = item.severity === 'review' ? readHeader(labels.join('|'))?.severity : undefined;
  const title = withoutDetails(text).includes('**') ? undefined : named;
  return [{ ...item, severity: severity ?? item.severity, title: title ?? item.title }];
}

/** A finding with no header has the severity of its section. */
function withDefault(item: BodyItem, section: string): BodyItem {
  const severities: Severity[] = ['nitpick', 'minor', 'major', 'critical'];
  const name = section.toLowerCase();
  const implied = name.includes('outside') ? undefined : severities.find((severity) => name.includes(severity));
  return item.severity === 'review' && implied ? { ...item, severity: implied } : item;
}
