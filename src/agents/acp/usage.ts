import { BUILT_IN_AGENTS } from '../catalog.ts';
import { at, numberAt } from '../fields.ts';
import type { Memory } from '../memory.ts';
import type { Usage } from '../session.ts';
import { less, reportedUsage } from '../usage.ts';

const COUNTS = [
  'inputTokens',
  'outputTokens',
  'cachedReadTokens',
  'cachedWriteTokens',
  'thoughtTokens',
  'totalTokens',
] as const;

export type Counts = Partial<Record<(typeof COUNTS)[number], number>>;

/** What an agent told of its spending during a turn. */
export interface Spending {
  /** What the whole conversation has cost so far, in dollars. */
  totalCost?: number;
  /** The sum over its requests, where it counts each one apart. */
  requests?: Counts;
}

export function addRequest(sum: Counts, request: unknown): Counts {
  return Object.fromEntries(COUNTS.map((name) => [name, (sum[name] ?? 0) + (numberAt(request, name) ?? 0)]));
}

/** The usage of a turn that ended with `reply`, put into one meaning for all agents. */
export function usageOfTurn(agent: string, reply: unknown, spending: Spending, memory: Memory): Usage {
  const { includesCached, covers } = BUILT_IN_AGENTS.get(agent)?.usage ?? {};
  const reported = at(reply, 'usage') ?? at(reply, '_meta', 'usage') ?? spending.requests ?? at(reply, '_meta');
  const figure = (name: string): number | undefined =>
    covers === 'conversation' ? memory.growth(name, numberAt(reported, name)) : numberAt(reported, name);
  const { totalTokens: total, ...counts }: Counts = Object.fromEntries(COUNTS.map((name) => [name, figure(name)]));
  const figures = {
    ...counts,
    inputTokens: less(counts.inputTokens, includesCached ? counts.cachedReadTokens : 0),
    costUsd: memory.growth('cost', spending.totalCost),
  };
  // Some count their thoughts in their output too; the total tells which.
  if (total && reportedUsage(figures).tokens === total + (figures.thoughtTokens ?? 0)) {
    figures.outputTokens = less(figures.outputTokens, figures.thoughtTokens);
  }
  const usage = reportedUsage(figures);
  if (usage.tokens === undefined) return total ? { ...usage, basis: 'turn', tokens: total } : usage;
  if (reported === spending.requests) return { ...usage, basis: 'request-sum' };
  return covers === 'last-request' ? { ...usage, estimated: true } : usage;
}
