import type { Spend } from '../engine/budget.ts';
import type { Diffstat } from '../git/diffstat.ts';

export function diffstatText({ files, insertions, deletions }: Diffstat): string {
  if (files === 0) return 'no changes';
  return `${files} file${files === 1 ? '' : 's'} changed, +${insertions} -${deletions}`;
}

/** Dollars, with more places where cents would read as nothing. */
export const amountText = (usd: number): string => usd.toFixed(usd < 0.01 ? 4 : 2);

/** Each figure says how many of the prompts it covers, so that a partial sum never reads as the whole. */
export function spendLine({ turns, unreported, tokens, costUsd, priced = turns }: Spend): string {
  if (turns === 0) return 'Tokens: no prompts recorded';
  const from = (counted: number): string => `from ${counted} of ${turns} prompt(s)`;
  const used = unreported === turns ? `none reported by ${turns} prompt(s)` : `${tokens} ${from(turns - unreported)}`;
  const cost = costUsd === undefined ? 'not reported' : `${amountText(costUsd)} USD ${from(priced)}`;
  return `Tokens: ${used}; cost ${cost}`;
}
