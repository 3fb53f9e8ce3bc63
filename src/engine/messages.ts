import { shorten } from '../agents/shorten.ts';
import type { Message } from '../journal/inbox.ts';
import { fence } from '../system/text.ts';
import type { Rules } from './rules.ts';
import type { Objection } from './work-item.ts';

const LONGEST_QUOTE = 12_000;

/** No verdict: the work is set aside for another turn, because a person has written to its agent. */
export const SUPERSEDED: Objection = { reason: 'superseded', why: 'a message is waiting', feedback: false };

/** A person's messages as parts of a prompt, each after the words that it replies to. */
export function tellMessages(rules: Rules, messages: readonly Pick<Message, 'text' | 'asked'>[]): string[] {
  return messages.flatMap(({ text, asked }) => [...recallWords(rules, asked), rules.render('message', { text })]);
}

/** "Go with option A" means nothing to an agent that does not remember its own options. */
export function recallWords(rules: Rules, words: string | undefined): string[] {
  if (!words?.trim()) return [];
  return [rules.render('earlier-words', { words: fence(shorten(words, LONGEST_QUOTE, LONGEST_QUOTE), 'markdown') })];
}
