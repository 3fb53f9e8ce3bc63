import { stripControls } from '../../system/text.ts';
import type { BotName } from '../review-bots.ts';
import { type BodyFindings, counted, splitItems } from './body-item.ts';
import { readCodeRabbitBody } from './coderabbit-body.ts';
import { detailsOf, mask, withoutDetails } from './markup.ts';

const NONE: BodyFindings = { items: [], doubts: [] };
const COPILOT_SECTION = /(suppressed comments|comments suppressed due to low confidence) \((\d+)\)/i;
const COPILOT_ITEM = /^(?:[*-] )?\*\*`?(?<file>[^\n*`]+?):(?<line>\d+)(?:-\d+)?`?\*\*/gm;
const GREPTILE_SECTION = /(comments outside diff) \((\d+)\)/i;
const GREPTILE_ITEM = /^(?:\d+\.|[*-]) `(?<file>[^\n`]+)`, lines? (?<line>\d+).*/gm;
const CODEX_ITEM = /^https:\/\/[^\s/]+\/[^\s/]+\/[^\s/]+\/blob\/\w+\/(?<file>[^\s#]+)#L(?<line>\d+).*/gm;

/** The findings that a bot put in a review's body or a conversation comment, and in no thread. */
export function readReviewBody(body: string, bot: BotName): BodyFindings {
  const text = stripControls(body);
  switch (bot) {
    case 'coderabbit':
      return readCodeRabbitBody(text);
    case 'copilot':
      return readSection(text, bot, COPILOT_SECTION, COPILOT_ITEM);
    case 'greptile':
      return readSection(text, bot, GREPTILE_SECTION, GREPTILE_ITEM);
    case 'codex':
      return { items: splitItems(withoutDetails(text), CODEX_ITEM, bot), doubts: [] };
    default:
      return NONE;
  }
}

/** A counted section, whose title is the summary of a block or a heading. */
function readSection(text: string, bot: BotName, title: RegExp, item: RegExp): BodyFindings {
  const masked = mask(text);
  const found = title.exec(masked);
  if (!found) return NONE;
  const [heading, name = '', count] = found;
  const start = found.index + heading.length;
  const length = masked.slice(start).search(/^#{1,3} |<\/details>|^- \*\*Files reviewed/m);
  const block = detailsOf(text).find(({ summary }) => title.test(summary));
  const content = block?.content ?? text.slice(start, length < 0 ? undefined : start + length);
  // What stands under a list item is indented.
  const flush = bot === 'greptile' ? content.replace(/^ {2,3}/gm, '') : content;
  return counted(name, Number(count), splitItems(flush, item, bot));
}
