import { oneLine, stripControls } from '../../system/text.ts';
import type { Bot } from '../review-bots.ts';
import { editProse, hiddenComments, mask, segmentsOf, visibleText, withoutDetails, withoutTags } from './markup.ts';
import { badgeSeverity, readHeader, type Severity } from './severity.ts';

/** What one reviewer's comment says. */
export interface Remark {
  title: string;
  severity: Severity;
  /** What a reader sees of it, less the bot's working notes and buttons. */
  text: string;
}

const WORKING_NOTES = /analysis chain|static analysis|learnings (added|used)|prompt to fix with ai|fix with agent/i;
const BUTTON =
  /<a\s[^<>]{0,200}href="https:\/\/(?:www\.)?(?:cursor\.com|app\.greptile\.com)\/[^<>]*>.{0,2000}?<\/a>/gis;
const FOOTER = /^(✅ Addressed in commits? |Useful\? React with |\[\/\/\]: #|<su[bp]>Reviewed by ).*$/gm;
const ICON = /<\/?(?:picture|source|img)\b[^<>]*> ?|<\/?d[ld]>|^<br>$/gim;
const EMPTY_ELEMENT = /<(a|div|p)\b[^<>]*>(?:\s|&nbsp;){0,20}<\/\1> ?/gi;
const IMAGE = /!\[[^[\]]*\]\([^()]*\)/g;
/** The end of bold words that name a kind of weakness, and so are no title. */
const WEAKNESS = /^[^.!?]\*\*\n\n\*\*(Reachability|Exploitability|CWE):/;
const LONGEST_TITLE = 100;
const LONGEST_TEXT = 20_000;

/** `bot` is left out for a person, whose words are not searched for a severity. */
export function readRemark(body: string, bot?: Bot): Remark {
  // Unicode tag characters show as nothing, but a model reads them.
  const source = stripControls(body).replace(/[\u{e0000}-\u{e007f}]/gu, '');
  const shown = visibleText(source);
  if (!bot) return { title: titleOf(withoutDetails(shown), bot), severity: 'review', text: tidy(shown) };

  const text = withoutBoilerplate(shown);
  const outside = withoutDetails(text).trim();
  const hidden = hiddenComments(source);
  const [firstLine = ''] = outside.split('\n', 1);
  const header = bot === 'coderabbit' ? readHeader(firstLine) : undefined;
  const indicated = hidden.includes('cr-indicator-types:nitpick') ? 'nitpick' : undefined;
  const badged = bot === 'coderabbit' ? undefined : badgeSeverity(withoutDetails(shown));
  const places = otherPlaces(hidden).filter((place) => !text.includes(place));
  const also = places.length > 0 ? `\n\nAlso at:\n\n${places.map((place) => `- \`${place}\``).join('\n')}` : '';
  return {
    title: titleOf(outside.slice(header ? firstLine.length : 0), bot),
    severity: header?.severity ?? indicated ?? badged ?? 'review',
    text: tidy(text) + also,
  };
}

/** CodeRabbit starts an answer, and never a finding, with the name of whoever it answers. */
export function isBotAnswer(body: string): boolean {
  return /^`?@[\w-]+(\[bot\])?`?[,:\s]/.test(visibleText(body).trimStart());
}

/** A bot's comment without its working notes, buttons, icons and footers. */
function withoutBoilerplate(shown: string): string {
  const findingOnly = withoutDetails(shown, (summary) => WORKING_NOTES.test(summary));
  const bare = editProse(findingOnly, (prose) =>
    [BUTTON, FOOTER, ICON, EMPTY_ELEMENT].reduce((rest, pattern) => rest.replace(pattern, ''), prose),
  );
  // What is left on both sides of a cut may join into an HTML comment.
  return visibleText(bare);
}

/** A bot's first bold words, where they are a title. Otherwise the first line, or its first sentence if it is long. */
function titleOf(comment: string, bot: Bot | undefined): string {
  const text = editProse(comment, (prose) => prose.replace(IMAGE, '')).trim();
  const plain = (words: string): string => editProse(words, withoutTags).trim();
  const bold = [...mask(text).matchAll(/\*\*[^*]+(?:\*[^*]+){0,8}?\*\*/g)].find(({ 0: words, index }) => {
    const end = index + words.length;
    return !words.endsWith(':**') && !WEAKNESS.test(text.slice(end - 3, end + 20));
  });
  if (bot && bold && (bot === 'coderabbit' || plain(text.slice(0, bold.index)) === '')) {
    const title = oneLine(plain(text.slice(bold.index + 2, bold.index + bold[0].length - 2)));
    if (title) return title;
  }
  const line = plain(text.slice(0, 2000))
    .split('\n')
    .find((candidate) => /[\p{L}\p{N}]/u.test(candidate) && !/^(>|```)/.test(candidate))
    ?.replace(/^(#+ |[*-] |\*\*\w+:\*\*)/, '');
  const sentence = line && line.length > LONGEST_TITLE ? /^.{20,}?[.?!](?= [A-Z`])/.exec(line)?.[0] : undefined;
  return oneLine(sentence ?? line ?? '', LONGEST_TITLE) || 'Review comment';
}

/** The further files and lines that CodeRabbit and Bugbot name only in hidden text. */
function otherPlaces(hidden: readonly string[]): string[] {
  return hidden.flatMap((comment) => {
    const sites = [...comment.matchAll(/<file>([^<>\s`]+)<\/file>\s*<line_range>(\d+)-(\d+)</g)];
    if (sites.length > 0) return sites.map(([, file, from, to]) => `${file}#L${from}-L${to}`);
    const words = comment.startsWith('LOCATIONS START') ? comment.split(/\s/) : [];
    // Bugbot's first location is the thread's own.
    return words.filter((word) => /^[^`#]+#L\d+(-L\d+)?$/.test(word)).slice(1);
  });
}

/** Leaves Markdown that a linter has no quarrel with, and that cannot swallow what follows it. */
function tidy(text: string): string {
  const cut = text.length > LONGEST_TEXT;
  const pieces = segmentsOf(text.slice(0, LONGEST_TEXT)).map(({ kind, text: piece }) => {
    if (kind !== 'fence') return piece.replace(/(?<![ \t])[ \t]+(?=\n)/g, '').replace(/\n{3,}/g, '\n\n');
    const [, indent = '', marks = '', info = ''] = /^([ \t>]*)(`+|~+)(.*)/.exec(piece) ?? [];
    const code = piece.slice(indent.length + marks.length + info.length);
    const closed = code.trimEnd().endsWith(marks);
    return `${indent}${marks}${info.trim() || 'text'}${code}${closed ? '' : `\n${indent}${marks}`}`;
  });
  return pieces.join('').trim() + (cut ? '\n\n(The rest of this comment was left out.)' : '');
}
