import { unescape as decodePath } from 'node:querystring';
import type { Bot } from '../review-bots.ts';
import { type BodyItem, bodyItem } from './body-item.ts';
import { detailsOf, mask, maskWithDetails } from './markup.ts';
import { badgeSeverity } from './severity.ts';

const BLOB = String.raw`https?://[^\s/]+/[^\s/]+/[^\s/]+/blob/\w+/(?<file>[^\s#?]{1,400})[^\s#]{0,20}#L(?<line>\d+)`;
export const LINK_TO_LINES = new RegExp(`^${BLOB}.*`, 'gm');

/** A line that names a place, and so begins a finding. */
const LEADING_PLACES = [
  /^(?:[*-] )?\*\*`?(?<file>[^\n*`]{1,400}?):(?<line>\d+)(?:-\d+)?`?\*\*:?/gm,
  /^(?:\d+\.|[*-]) `(?<file>[^\n`]+)`, lines? (?<line>\d+).*/gm,
  /^#{2,6} (?<file>[^\n]{1,300}) \((?<line>\d+)(?:-\d+)?\)$/gm,
  LINK_TO_LINES,
];
const SUBHEADING = /^(?=#{2,6} )/gm;
export const LIST_ITEM = /^(?:\d+[.)]|[*+-]) /gm;
const PLACES = [
  /(?:`|<code>)(?<file>[^\n`<>#]{1,400}?)(?::L?|#L)(?<line>\d+)(?:[-:]L?\d+)?(?:`|<\/code>)/,
  /`(?<file>[^\n`]{1,400})`,? \(?(?:at |on )?lines? (?<line>\d+)/,
  new RegExp(BLOB),
  /(?<![\w@./:-])(?<file>[\w@./-]{1,200}\.[a-z]\w{0,9}):(?<line>\d+)/,
];

/** The findings of one section, in whichever way they are set apart. None if they are in no way that is known. */
export function listedItems(content: string, bot: Bot): BodyItem[] {
  for (const start of LEADING_PLACES) {
    // Under a list item, a link ends its finding and does not begin the next.
    if (start === LINK_TO_LINES && content.trimStart().search(LIST_ITEM) === 0) continue;
    const items = itemsAt(start, content, bot);
    if (items.length > 0) return items;
  }
  const ways = [itemsAt(SUBHEADING, content, bot), itemsAt(LIST_ITEM, content, bot), blockItems(content, bot)];
  return ways.find((items) => items.length > 0) ?? [];
}

/** Cuts `text` at each match of `start` outside code and collapsed blocks. */
export function itemsAt(start: RegExp, text: string, bot: Bot): BodyItem[] {
  const starts = [...maskWithDetails(text, ['prose', 'span']).matchAll(start)];
  return starts.map(({ 0: lead, index, groups }, position) => {
    // What stands under a list item is indented.
    const rest = text.slice(index + lead.length, starts[position + 1]?.index);
    const source = /^[\d*+-][\d.)]* /.test(lead) ? rest.replace(/^ {2,3}/gm, '') : rest;
    const { file, line } = groups ?? placeIn(source);
    return bodyItem(source, bot, file && (lead.startsWith('http') ? decodePath(file) : file), line);
  });
}

/** Each collapsed block is one finding, with its severity and title as the summary. */
export function blockItems(text: string, bot: Bot, isFinding = (_summary: string) => true): BodyItem[] {
  return detailsOf(text)
    .filter(({ summary }) => isFinding(summary))
    .map(({ summary, content, start, end }) => {
      const { file, line } = placeIn(content);
      const item = bodyItem(`**${summary}**\n${content.replace(/^\s*`[^`\n]+:\d+(?:-\d+)?`/, '')}`, bot, file, line);
      return { ...item, severity: badgeSeverity(text.slice(start, end)) ?? item.severity };
    });
}

function placeIn(text: string): { file?: string; line?: string } {
  const shown = mask(text, ['prose', 'span']);
  const found = PLACES.map((place) => place.exec(shown)).find(Boolean);
  const { file, line } = found?.groups ?? {};
  return { file: file && found?.[0].startsWith('http') ? decodePath(file) : file, line };
}
