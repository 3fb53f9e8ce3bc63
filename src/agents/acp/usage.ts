import { BUILT_IN_AGENTS } from '../catalog.ts';
import { at, numberAt } from '../fields.ts';
import type { Usage } from '../session.ts';
import { less, reportedUsage } from '../usage.ts';

/** The usage on the reply to a prompt, put into one meaning for all agents. */
export function usageOfReply(agent: string, reply: unknown, costUsd: number | undefined): Usage {
  const reported = at(reply, 'usage') ?? at(reply, '_meta', 'usage') ?? at(reply, '_meta');
  const figure = (name: string): number | undefined => numberAt(reported, name);
  const meaning = BUILT_IN_AGENTS.get(agent)?.usage;
  const figures = {
    inputTokens: less(figure('inputTokens'), meaning === 'includes-cached' ? figure('cachedReadTokens') : 0),
    outputTokens: figure('outputTokens'),
    cachedReadTokens: figure('cachedReadTokens'),
    cachedWriteTokens: figure('cachedWriteTokens'),
    thoughtTokens: figure('thoughtTokens'),
    costUsd,
  };
  const total = figure('totalTokens');
  // Some count their thoughts in their output too; the total tells which.
  if (total && reportedUsage(figures).tokens === total + (figures.thoughtTokens ?? 0)) {
    figures.outputTokens = less(figures.outputTokens, figures.thoughtTokens);
  }
  const usage = reportedUsage(figures);
  if (usage.tokens === undefined) return total ? { ...usage, basis: 'turn', tokens: total } : usage;
  return meaning === 'last-request' ? { ...usage, estimated: true } : usage;
}
