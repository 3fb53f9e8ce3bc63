import type { Bot } from '../review-bots.ts';
import { type Remark, readRemark } from './comment.ts';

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
  /** The parts of the text that they are about, where that is known. */
  unread?: string[];
}

export function bodyItem(source: string, bot: Bot, file = '', line = '0'): BodyItem {
  const text = source.trim().replace(/\n-{3,}$/, '');
  return { ...readRemark(text, bot), file, line: Number(line), source: text };
}

export function joined(parts: readonly BodyFindings[]): BodyFindings {
  return {
    items: parts.flatMap(({ items }) => items),
    doubts: parts.flatMap(({ doubts }) => doubts),
    unread: parts.flatMap(({ unread = [] }) => unread),
  };
}

/** A heading says how many findings it has, which is the one check we have on our reading of it. */
export function counted(heading: string, count: number, items: BodyItem[]): BodyFindings {
  const doubt = `"${heading}" announces ${count} finding(s), and ${items.length} could be read`;
  return { items, doubts: items.length === count ? [] : [doubt] };
}
