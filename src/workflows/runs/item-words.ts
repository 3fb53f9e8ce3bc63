import { cleanWords, ownWords } from '../../agents/own-words.ts';
import type { ItemState } from '../../journal/run-state.ts';
import type { Environment } from '../../system/process.ts';

/** What an item's agent said, from its journal. A question is kept whole, since its choices are in the message. */
export function wordsOf({ turns, settled }: ItemState, env: Environment): string | undefined {
  const answers = turns.flatMap(({ ended }) => ended?.answer ?? []);
  const question = settled?.reason === 'blocked' ? cleanWords(answers.at(-1) ?? '', env) : '';
  return question || (settled?.said ?? ownWords(answers, env));
}
