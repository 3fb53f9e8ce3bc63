// What a person who leaves a Run alone must be told: a limit that cannot hold, and tools that an agent went without.
import { BUILT_IN_AGENTS } from '../agents/catalog.ts';
import { declaredAgent } from '../agents/launch.ts';
import { selectionsOf, usableAgents } from '../agents/profiles.ts';
import type { TurnResult } from '../agents/session.ts';
import { oneLine, someOf } from '../system/text.ts';
import type { Run } from './run.ts';

const MEASURES = { max_cost_usd: 'cost', max_tokens: 'tokens' };
const said = new WeakMap<Run, Set<string>>();

/** As a Run starts, for all whom it may put to work: some are not needed for hours, when nobody is there to read. */
export function noteLimitsAtStart(run: Run): void {
  const { config } = run;
  if (!config.budget.max_cost_usd && !config.budget.max_tokens) return;
  const { choice = {}, env } = run.setup.invocation;
  const named = [choice.agent, ...(choice.bestOf ?? [])].filter((agent) => agent !== undefined);
  const profiles = choice.agent ? [] : Object.values(config.profiles).flatMap((profile) => profile ?? []);
  const isOpen = named.length === 0 && !choice.command && !config.profiles.general;
  const usual = isOpen ? usableAgents(config, env).slice(0, 1) : [];
  noteBlindLimits(run, [...named, ...usual, ...profiles.flatMap(selectionsOf).map(({ agent }) => agent)]);
}

/** Before any of `agents` is paid. */
export function noteBlindLimits(run: Run, agents: readonly string[]): void {
  for (const agent of agents) {
    const declared = declaredAgent(run.config, agent);
    const builtIn = declared ? undefined : BUILT_IN_AGENTS.get(agent);
    if (!builtIn?.reportsCost) noteBlind(run, agent, 'max_cost_usd', 'is not known to report its');
    if (!builtIn && declared?.protocol !== 'acp') noteBlind(run, agent, 'max_tokens', 'does not report its');
  }
}

/** After a turn, which may show that an agent reports less than was expected of it. */
export function noteTurnLimits(
  run: Run,
  item: string,
  agent: string,
  { ending, usage, denied = [] }: TurnResult,
): void {
  if (ending.kind === 'finished') {
    if (usage.costUsd === undefined) noteBlind(run, agent, 'max_cost_usd', 'did not report its');
    if (usage.tokens === undefined || usage.estimated) noteBlind(run, agent, 'max_tokens', 'did not report all its');
  }
  if (denied.length === 0) return;
  const calls = someOf([...new Set(denied.map((call) => oneLine(call, 80)))], 3);
  run.note(`${agent} was denied ${calls}; see its own permission settings, and --agent-full-access`, item);
}

function noteBlind(run: Run, agent: string, limit: keyof typeof MEASURES, lack: string): void {
  const { budget } = run.config;
  const earlier = said.get(run) ?? new Set();
  if (!budget.enabled || !budget[limit] || earlier.has(`${limit} ${agent}`)) return;
  said.set(run, earlier.add(`${limit} ${agent}`));
  run.note(`warning: budget.${limit} cannot be enforced for ${agent}, which ${lack} ${MEASURES[limit]}`);
}
