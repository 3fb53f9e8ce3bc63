import { stripControls } from '../../system/text.ts';
import type { Bot } from '../review-bots.ts';
import { type BodyFindings, type BodyItem, counted, joined } from './body-item.ts';
import { readCodeRabbitBody } from './coderabbit-body.ts';
import { blockItems, itemsAt, LINK_TO_LINES, LIST_ITEM, listedItems } from './listed-items.ts';
import { editProse, plainLayout, visibleText, withoutDetails, withoutTags } from './markup.ts';
import { type Section, sectionsOf } from './sections.ts';

/** "No issues found", but not "No lock is taken". */
const SAYS_NONE =
  /^[^\p{L}\d]*((no|0) ([\w-]+ ){0,3}(finding|issue|bug|problem|concern|comment|suggestion|vulnerabilit|violation|blocker|change)|(none|nothing|n\/a|lgtm|looks good|all good)\b)/iu;
const LINK_TO_THREAD = /#discussion_r\d/;
const NAMES_A_FAULT =
  /\b(bug|vulnerability|(possible|potential|security|logic) (issue|concern|error))\b(?! fix| report)/i;
const PRIORITY_LEAD = /^(?=(?:#{1,6} |[*+-] |\d+\. )?(?:\*\*)?\[P[0-3]\] )/gm;

/** The findings that a bot put in a review's body or a conversation comment, and in no thread. */
export function readReviewBody(body: string, bot: Bot): BodyFindings {
  // Copilot lets a long path wrap by putting zero-width spaces in it.
  const clean = stripControls(body).replaceAll('\u200b', '');
  // Its sections nest by file and have rules of their own, which are checked against real reviews.
  if (bot === 'coderabbit') return readCodeRabbitBody(clean);

  const text = editProse(plainLayout(clean), (prose) => prose.replace(/^- \*\*Files reviewed.*/gm, ''));
  const found = joined(sectionsOf(text).map((section) => readSection(section, bot)));
  return found.items.length > 0 ? found : { ...found, items: looseItems(text, bot) };
}

function readSection({ name, count, content }: Section, bot: Bot): BodyFindings {
  const listed = listedItems(content, bot).filter(
    (item) => count !== undefined || item.file !== '' || !SAYS_NONE.test(item.title),
  );
  const items = listed.filter((item) => !repeatsThread(item));
  const words = withoutTags(visibleText(content))
    .replace(/^-{3,}$/gm, '')
    .trim();
  const isEmpty = words === '' || SAYS_NONE.test(words) || LINK_TO_THREAD.test(words);
  const isRead = listed.length > 0 || isEmpty;
  const { doubts } =
    count === undefined
      ? { doubts: isRead ? [] : [`the section "${name}" could not be read`] }
      : counted(name, count, listed);
  return { items, doubts, unread: doubts.length > 0 ? [`### ${name}\n\n${content}`] : [] };
}

/** Outside any section, it takes a priority, a link to lines, a word like "Bug", or a severity and a place to make one. */
function looseItems(text: string, bot: Bot): BodyItem[] {
  const ranked = itemsAt(PRIORITY_LEAD, text, bot);
  if (ranked.length > 0) return ranked.filter((item) => !repeatsThread(item));
  const hasSeverity = ({ severity }: BodyItem): boolean => severity !== 'review';
  return [
    ...itemsAt(LINK_TO_LINES, withoutHelp(text), bot).filter((item) => bot === 'codex' || hasSeverity(item)),
    ...blockItems(text, bot, (summary) => NAMES_A_FAULT.test(summary.split('\n', 1)[0] ?? '')),
    ...itemsAt(LIST_ITEM, text, bot).filter((item) => hasSeverity(item) && item.file !== '' && !repeatsThread(item)),
  ];
}

function withoutHelp(text: string): string {
  return withoutDetails(text, (summary) => /\babout\b/i.test(summary));
}

function repeatsThread({ source }: BodyItem): boolean {
  return LINK_TO_THREAD.test(source.split('\n', 1)[0] ?? '');
}
