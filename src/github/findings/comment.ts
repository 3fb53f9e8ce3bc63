import { oneLine, stripControls } from '../../system/text.ts';
import type { BotName } from '../review-bots.ts';
import { hiddenComments, mask, segmentsOf, visibleText, withoutDetails, withoutTags } from './markup.ts';
import { badgeSeverity, readHeader, type Severity } from './severity.ts';

/** What one reviewer's comment says. */
export interface Remark {
  title: string;
  severity: Severity;
  /** What a reader sees of it, less the bot's working notes and buttons. */
  text: string;
}

const WORKING_NOTES = /analysis chain|static analysis|learnings (added|used)|prompt to fix with ai/i;
const BUTTON =
  /<a\s[^<>]{0,200}href="https:\/\/(?:www\.)?(?:cursor\.com|app\.greptile\.com)\/[^<>]*>.{0,2000}?<\/a>/gis;
const FOOTER = /^(✅ Addressed in commits? |Useful\? React with |\[\/\/\]: #).*$/gm;
const PICTURE = /<\/?(?:picture|source|img)\b[^<>]*>|!\[[^[\]]*\]\([^()]*\)/gi;
const LONGEST_TEXT = 20_000;

/** `bot` is left out for a person, whose words are not searched for a severity. */
export function readRemark(body: string, bot?: BotName): Remark {
  const source = stripControls(body).replace(/[\u{e0000}-\u{e007f}]/gu, '');
  const shown = visibleText(source, (prose) => prose.replace(BUTTON, '').replace(FOOTER, ''));
  const text = bot ? withoutDetails(shown, (summary) => WORKING_NOTES.test(summary)) : shown;
  const outside = withoutDetails(text).trim();
  const hidden = bot ? hiddenComments(source) : [];

  const [firstLine = ''] = outside.split('\n', 1);
  const header = bot === 'coderabbit' ? readHeader(firstLine) : undefined;
  const rest = visibleText(outside.slice(header ? firstLine.length : 0), (prose) => prose.replace(PICTURE, ''));
  const indicated = hidden.includes('cr-indicator-types:nitpick') ? 'nitpick' : undefined;
  const badged = bot && bot !== 'coderabbit' ? badgeSeverity(outside) : undefined;
  const places = otherPlaces(hidden).filter((place) => !text.includes(place));
  const also = places.length > 0 ? `\n\nAlso at:\n\n${places.map((place) => `- \`${place}\``).join('\n')}` : '';
  return {
    title: titleOf(rest.trim(), bot),
    severity: header?.severity ?? indicated ?? badged ?? 'review',
    text: tidy(text) + also,
  };
}

/** CodeRabbit starts an answer, and never a finding, with the name of whoever it answers. */
export function isBotAnswer(body: string): boolean {
  return /^`?@[\w-]+(\[bot\])?`?[,:\s]/.test(visibleText(body).trimStart());
}

function titleOf(text: string, bot: BotName | undefined): string {
  // Bold words that end in a colon are a label, such as a CWE or `logic:`.
  const bold = [...mask(text).matchAll(/\*\*[^*]+(?:\*[^*]+){0,8}?\*\*/g)].find(([words]) => !words.endsWith(':**'));
  const boldIsTitle = bold && (bot === 'coderabbit' || (bot && withoutTags(text.slice(0, bold.index)).trim() === ''));
  const emphasised = boldIsTitle ? text.slice(bold.index + 2, bold.index + bold[0].length - 2) : '';
  const plain = (words: string): string => visibleText(words, withoutTags).trim();
  if (emphasised) return oneLine(plain(emphasised));
  const line = plain(text.slice(0, 2000))
    .split('\n')
    .find((candidate) => /[\p{L}\p{N}]/u.test(candidate) && !/^(>|```)/.test(candidate));
  return oneLine(line?.replace(/^(#+ |[*-] |\*\*\w+:\*\*)/, '') ?? '', 100) || 'Review comment';
}

/** The further files and lines that CodeRabbit and Bugbot name only in hidden text. */
function otherPlaces(hidden: readonly string[]): string[] {
  return hidden.flatMap((comment) => {
    const sites = [...comment.matchAll(/<file>([^<>\s`]+)<\/file>\s*<line_range>(\d+)-(\d+)</g)];
    if (sites.length > 0) return sites.map(([, file, from, to]) => `${file}#L${from}-L${to}`);
    const isList = comment.startsWith('LOCATIONS START');
    return isList
      ? comment
          .split('\n')
          .filter((line) => /^[^\s`#]+#L\d+(-L\d+)?$/.test(line))
          .slice(1)
      : [];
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
