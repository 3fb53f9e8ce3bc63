import { detailsOf, maskWithDetails, withoutTags } from './markup.ts';

/** A part of a bot's comment whose title says that it holds findings. */
export interface Section {
  /** Without its count. */
  name: string;
  count: number | undefined;
  content: string;
}

interface Heading {
  title: string;
  /** 1 to 6, or 7 for a line in bold or one that introduces a list. */
  level: number;
  start: number;
  end: number;
}

const HEADING =
  /^(?<hashes>#{1,6}) .*|^[ \t]*<h(?<tag>[1-6])\b.*|^(?:[^\w\s*|>-]{1,4} )?\*\*[^*\n]{1,200}\*\*:?[ \t]*$|^(?![*+|>-]|\d+\.)(?:.{1,30}|.{0,80}\b(?:found|feedback)\b.{0,80}):[ \t]*$(?=\n\n?(?:[*+-]|\d+[.)]) )/gim;
const NAMES_A_FILE = /\S\.\w{1,10}(?::\d|#L\d| \(\d)|\w\/\S*\.\w/;
const FINDINGS =
  /\b(findings|issues|bugs|problems|concerns|comments|suggestions|vulnerabilities|violations|blockers|defects|nitpicks|errors|warnings|action items|(overall|general|high.level) feedback|(must|should).fix|previously missed|outside (the )?diff|(required|requested) changes)\b|^(critical|major|blocking|high|important)( severity| priority)?$/i;
const ONE_FINDING = /\b(finding|issue|bug|problem|concern|comment|suggestion|vulnerability|violation)\b/i;
const NO_FINDINGS =
  /\b(no|resolved|addresse[ds]|fixe[ds]|dismissed|outdated|related|linked|closes|posted|prompt|about|tips|commands|what changed|changelog)\b/i;
const COUNT = /\((\d+)\)$|: (\d+)$|^(?:found )?(\d+) /i;
const MOST_WORDS = 14;
const DEEPEST = 4;

/** Bots title their sections in headings, bold lines and collapsed blocks, in words that differ little. */
export function sectionsOf(text: string, depth = 0): Section[] {
  const sections: Section[] = [];
  const taken: [number, number][] = [];
  const isTaken = (at: number): boolean => taken.some(([from, to]) => at >= from && at < to);
  const headings = headingsOf(text);
  for (const [index, { title, level, start, end }] of headings.entries()) {
    const titled = readTitle(title);
    if (!titled || isTaken(start)) continue;
    const next = headings.find((other, position) => position > index && other.level <= level)?.start ?? text.length;
    const content = text.slice(end, next);
    // A title such as "Findings" may only group others, such as "Critical" and "Resolved issues".
    const groups = headings.some((other) => other.start > start && other.start < next && isGroupTitle(other.title));
    if (groups && titled.count === undefined) continue;
    sections.push({ ...titled, content });
    taken.push([start, next]);
  }
  for (const { summary, content, start } of detailsOf(text)) {
    if (isTaken(start)) continue;
    const titled = readTitle(summary);
    if (titled) sections.push({ ...titled, content });
    else if (depth < DEEPEST && !NO_FINDINGS.test(summary)) sections.push(...sectionsOf(content, depth + 1));
  }
  return sections;
}

/** Those outside code and collapsed blocks. A line that names a file begins a finding, and is none. */
function headingsOf(text: string): Heading[] {
  return [...maskWithDetails(text).matchAll(HEADING)].flatMap(({ 0: line, index: start, groups = {} }) => {
    const end = start + line.length;
    const title = withoutTags(text.slice(start, end))
      .replace(/^#+|\*\*/g, '')
      .trim();
    const level = groups.hashes?.length ?? Number(groups.tag ?? 7);
    return NAMES_A_FILE.test(title.slice(0, 400)) ? [] : { title, level, start, end };
  });
}

function isGroupTitle(title: string): boolean {
  return readTitle(title) !== undefined && !/^\W*\d+\./.test(title) && title.split(' ').length <= 4;
}

function readTitle(title: string): Omit<Section, 'content'> | undefined {
  if (title.length > 200) return undefined;
  const plain = title.replace(/^[^\p{L}\d]+|[\s:.*]+$/gu, '');
  const [, ...counts] = COUNT.exec(plain) ?? [];
  const written = counts.find(Boolean);
  const name = plain.replace(COUNT, '').trim();
  const isAboutFindings = FINDINGS.test(name) || (written !== undefined && ONE_FINDING.test(name));
  if (!isAboutFindings || NO_FINDINGS.test(name) || name.split(' ').length > MOST_WORDS) return undefined;
  return { name, count: written === undefined ? undefined : Number(written) };
}
