import { unescape as decodePath } from 'node:querystring';
import { stripControls } from '../../system/text.ts';
import type { BotName } from '../review-bots.ts';
import { type BodyFindings, type BodyItem, bodyItem, counted, joined, splitItems } from './body-item.ts';
import { readCodeRabbitBody } from './coderabbit-body.ts';
import { detailsOf, mask, withoutDetails } from './markup.ts';
import { badgeSeverity } from './severity.ts';

const COPILOT_SECTION = /(suppressed comments|comments suppressed due to low confidence) \((\d+)\)/i;
const COPILOT_ITEM = /^(?:[*-] )?\*\*`?(?<file>[^\n*`]+?):(?<line>\d+)(?:-\d+)?`?\*\*:?/gm;
const COPILOT_MISSED = /^previously missed \((\d+)\)|^(\d+) previously missed/i;
const GREPTILE_SECTION = /(comments outside diff|additional comments) \((\d+)\)/i;
const GREPTILE_ITEM = /^(?:\d+\.|[*-]) `(?<file>[^\n`]+)`, lines? (?<line>\d+).*/gm;
const GEMINI_SECTION = /trouble creating individual review comments/i;
const GEMINI_ITEM = /^### (?<file>[^\n]{1,300}) \((?<line>\d+)(?:-\d+)?\)$/gm;
const BUGBOT_PLACE = /(?:`|<code>)([^\s`<>#]+)#L(\d+)/;
const CODEX_ITEM = /^https?:\/\/[^\s/]+\/[^\s/]+\/[^\s/]+\/blob\/\w+\/(?<file>[^\s#?]+)[^\s#]{0,20}#L(?<line>\d+).*/gm;

const READERS: Record<BotName, (text: string) => BodyFindings> = {
  coderabbit: readCodeRabbitBody,
  copilot: (text) => joined([readSection(text, 'copilot', COPILOT_SECTION, COPILOT_ITEM), ...copilotMissed(text)]),
  // What stands under a list item is indented.
  greptile: (text) => readSection(text.replace(/^ {2,3}/gm, ''), 'greptile', GREPTILE_SECTION, GREPTILE_ITEM),
  gemini: (text) => ({ items: geminiItems(text), doubts: [] }),
  bugbot: (text) => ({ items: bugbotItems(text), doubts: [] }),
  codex: (text) => ({ items: codexItems(text), doubts: [] }),
};

/** The findings that a bot put in a review's body or a conversation comment, and in no thread. */
export function readReviewBody(body: string, bot: BotName): BodyFindings {
  // Copilot lets a long path wrap by putting zero-width spaces in it.
  return READERS[bot](stripControls(body).replaceAll('\u200b', ''));
}

/** A counted section, whose title is the summary of a block or a heading. */
function readSection(text: string, bot: BotName, title: RegExp, item: RegExp): BodyFindings {
  const masked = mask(text);
  const found = title.exec(masked);
  if (!found) return joined([]);
  const [heading, name = '', count] = found;
  const start = found.index + heading.length;
  const length = masked.slice(start).search(/^#{1,3} |<\/details>|^- \*\*Files reviewed/m);
  const block = detailsOf(text).find(({ summary }) => title.test(summary));
  const content = block?.content ?? text.slice(start, length < 0 ? undefined : start + length);
  return counted(name, Number(count), splitItems(content, item, bot));
}

/** Each is a block of its own, with its severity and title as the summary. */
function copilotMissed(text: string): BodyFindings[] {
  return detailsOf(text).flatMap((section) => {
    const [heading, after, before] = COPILOT_MISSED.exec(section.summary) ?? [];
    if (heading === undefined) return [];
    const items = detailsOf(section.content).map(({ summary, content, start, end }): BodyItem => {
      const [place = '', file, line] = /^\s*`([^`\n]+):(\d+)(?:-\d+)?`/.exec(content) ?? [];
      const item = bodyItem(`**${summary}**\n${content.slice(place.length)}`, 'copilot', file, line);
      return { ...item, severity: badgeSeverity(section.content.slice(start, end)) ?? item.severity };
    });
    return counted('Previously missed', Number(after ?? before), items);
  });
}

function geminiItems(text: string): BodyItem[] {
  const blocks = detailsOf(text).filter(({ summary }) => GEMINI_SECTION.test(summary));
  return blocks.flatMap(({ content }) => {
    const items = splitItems(content, GEMINI_ITEM, 'gemini');
    return items.length > 0 ? items : bodyItem(content, 'gemini');
  });
}

function bugbotItems(text: string): BodyItem[] {
  const blocks = detailsOf(text).filter(({ summary }) => summary.startsWith('Bug: '));
  return blocks.map(({ summary, content }) => {
    const [, file, line] = BUGBOT_PLACE.exec(content) ?? [];
    return bodyItem(`### ${summary}\n${content}`, 'bugbot', file, line);
  });
}

/** Each starts with a link to its lines. */
function codexItems(text: string): BodyItem[] {
  return splitItems(withoutDetails(text), CODEX_ITEM, 'codex').map((item) => ({
    ...item,
    file: decodePath(item.file),
  }));
}
