import { type BodyFindings, type BodyItem, bodyItem, counted, joined } from './body-item.ts';
import { itemsAt } from './listed-items.ts';
import { type Details, detailsOf, editProse, maskWithDetails, withoutDetails } from './markup.ts';
import { readHeader, type Severity } from './severity.ts';

const FINDINGS =
  /(nitpick|outside diff range|duplicate|minor|major|critical|other|actionable|review|failed to post) comments|follow-ups|failed to post/i;
const NO_FINDINGS = /additional|files|commits|context|learnings|details|checks|tools|instructions|prompt/i;
const COUNT = /(?: \((\d+)\)|: (\d+))$/;
const HEADING = /^(?:#+ |\*\*)(?<name>[^\n*()]{1,80}) \((?<count>\d+)\)/gm;
/** A finding that failed to post has no backticks around its lines, and is then known by the emphasis that follows. */
const ITEM = /^(?:Line range hint )?`?L?(?<line>\d+)(?:-L?\d+)?(?:`(?:, `[\d-]+`)*:|:(?= [_*]))/gm;
const LEADING_PLACE = /^`(?<file>[^`\n]+):(?<line>\d+)(?:-\d+)?`:?[ \t]*(?=\n)/;
const PLACE = /(?<![\w@./[\]()+-])(?<file>[\w@./[\]()+-]+):(?<line>\d+)(?:-\d+)?/;

interface Section {
  name: string;
  count: number;
  /** One for each file, or for each finding. */
  blocks: Details[];
  source: string;
}

/** The findings in the collapsed sections of a CodeRabbit review. */
export function readCodeRabbitBody(body: string): BodyFindings {
  // The outside-diff section comes as a quotation.
  const text = body.replace(/(?:^>.*\n?)+/gm, (quote) =>
    quote.includes('<summary>') ? quote.replace(/^> ?/gm, '') : quote,
  );
  const blocks = detailsOf(text);
  const headed = sectionsUnderHeadings(text, blocks);
  const claimed = new Set(headed.flatMap((section) => section.blocks));
  const collapsed = blocks.filter((block) => !claimed.has(block)).flatMap(asSection);
  const found = joined([...headed, ...collapsed].map(readSection));
  const isCutShort = blocks.some(({ closed }) => !closed) && headed.length + collapsed.length > 0;
  return isCutShort
    ? { items: found.items, doubts: [...found.doubts, 'a section is never closed, and may hide others'] }
    : found;
}

function sectionsUnderHeadings(text: string, blocks: readonly Details[]): Section[] {
  const headings = [...maskWithDetails(text).matchAll(HEADING)].filter(([heading]) => FINDINGS.test(heading));
  return headings.map(({ index, groups = {} }, position) => {
    const end = headings[position + 1]?.index ?? text.length;
    const under = blocks.filter((block) => block.start > index && block.start < end && !isSection(block));
    return { name: groups.name ?? '', count: Number(groups.count), blocks: under, source: text.slice(index, end) };
  });
}

function asSection({ summary, content }: Details): Section[] {
  const [counter, inBrackets, afterColon] = COUNT.exec(summary) ?? [];
  const name = summary.replace(COUNT, '');
  if (counter === undefined || NO_FINDINGS.test(name)) return [];
  return [
    {
      name,
      count: Number(inBrackets ?? afterColon),
      blocks: detailsOf(content),
      source: `### ${summary}\n\n${content}`,
    },
  ];
}

function readSection({ name, count, blocks, source }: Section): BodyFindings {
  if (!FINDINGS.test(name))
    return { items: [], doubts: [`the section "${name} (${count})" is unknown, and was not read`], unread: [source] };
  const items = blocks.flatMap(itemsOf).map((item) => withDefault(item, name));
  const found = counted(name, count, items);
  return { ...found, unread: found.doubts.map(() => source) };
}

/** A file's block is counted too, but its name does not end in a word of its own. */
function isSection({ summary }: Details): boolean {
  return COUNT.test(summary) && (FINDINGS.test(summary) || / \p{L}+ \(/u.test(summary));
}

/** A block holds the findings of one file or, in newer reviews, a single finding. */
function itemsOf({ summary, content }: Details): BodyItem[] {
  const inner = editProse(content, (prose) => prose.replace(/<\/?(blockquote|dl|dd|br)>/g, '')).trim();
  if (COUNT.test(summary)) {
    const file = summary.replace(COUNT, '').replace(/-\d+-\d+$/, '');
    const items = itemsAt(ITEM, inner, 'coderabbit').map((item) => ({ ...item, file }));
    if (items.length > 0) return items;
  }
  return singleItem(summary, inner);
}

/** Its summary holds a severity, a title and a short place. Its first line, where it has one, is the whole place. */
function singleItem(summary: string, content: string): BodyItem[] {
  const lead = LEADING_PLACE.exec(content);
  const place = (lead ?? PLACE.exec(summary))?.groups;
  if (!place || (!lead && /prompt for/i.test(summary))) return [];
  const text = content.slice(lead?.[0].length).replace(ITEM, '');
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
