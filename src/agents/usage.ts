import type { TurnResult, Usage } from './session.ts';

const CHARACTERS_PER_TOKEN = 4;

/** Where the agent counted no tokens, adds a floor for them: whatever it read by itself is not in it. */
export function withEstimate(result: TurnResult, prompt: string): TurnResult {
  if (result.usage.tokens !== undefined || result.ending.kind === 'fault') return result;
  const tokens = Math.ceil((prompt.length + result.answer.length) / CHARACTERS_PER_TOKEN);
  return { ...result, usage: { ...result.usage, tokens, estimated: true } };
}

/** Adds up what was reported. `thoughtTokens` must not be counted in `outputTokens` too. */
export function reportedUsage(figures: Omit<Usage, 'basis' | 'tokens'>): Usage {
  const { inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens, thoughtTokens, costUsd } = figures;
  const counts = [inputTokens, outputTokens, cachedReadTokens, cachedWriteTokens, thoughtTokens];
  const tokens = counts.reduce((sum: number, count) => sum + (count ?? 0), 0);
  // Clients say zero where they do not know: after an error, or for a model that they have no price for.
  const cost = costUsd ? { costUsd } : {};
  return tokens === 0
    ? { basis: 'unreported', ...cost }
    : { basis: 'turn', ...figures, costUsd: undefined, tokens, ...cost };
}

/** A count without a part that it includes. */
export function less(whole: number | undefined, part: number | undefined): number | undefined {
  return whole === undefined ? undefined : Math.max(0, whole - (part ?? 0));
}
