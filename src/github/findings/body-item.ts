import type { BotName } from '../review-bots.ts';
import { type Remark, readRemark } from './comment.ts';
import { mask } from './markup.ts';

/** A finding that has no thread, and exists only in the text of a review or a comment. */
export interface BodyItem extends Remark {
  file: string;
  line: number;
  source: string;
}

export interface BodyFindings {
  items: BodyItem[];
  /** Signs of findings that could not be read. */
  doubts: string[];
}

export function bodyItem(source: string, bot: BotName, file = '', line = '0'): BodyItem {
  const text = source.trim().replace(/\n-{3,}$/, '');
  return { ...readRemark(text, bot), file, line: Number(line), source: text };
}

/** Cuts `text` at each match of `start` outside a fence. `start` names the groups `line` and, maybe, `file`. */
export function splitItems(text: string, start: RegExp, bot: BotName, file?: string): BodyItem[] {
  const starts = [...mask(text, ['prose', 'span']).matchAll(start)];
  return starts.map(({ 0: lead, index, groups }, position) =>
    bodyItem(text.slice(index + lead.length, starts[position + 1]?.index), bot, groups?.file ?? file, groups?.line),
  );
}

export function joined(parts: readonly BodyFindings[]): BodyFindings {
  return { items: parts.flatMap(({ items }) => items), doubts: parts.flatMap(({ doubts }) => doubts) };
}

/** A heading says how many findings it has, which is the one check we have on our reading of it. */
export function counted(heading: string, count: number, items: BodyItem[]): BodyFindings {
  const doubt = `"${heading}" announces ${count} finding(s), and ${items.length} could be read`;
  return { items, doubts: items.length === count ? [] : [doubt] };
}
