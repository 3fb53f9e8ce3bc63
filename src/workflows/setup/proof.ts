import { join } from 'node:path';
import { Semaphore } from 'async-mutex';
import { BUILT_IN_AGENTS } from '../../agents/catalog.ts';
import { agentPrograms, declaredAgent, findLaunch, installHint, type Launch } from '../../agents/launch.ts';
import { probeAgent } from '../../agents/probe.ts';
import { requireKnown } from '../../agents/profiles.ts';
import type { Fault, Selection } from '../../agents/session.ts';
import type { Config } from '../../config/schema.ts';
import { toRoundfixError } from '../../system/errors.ts';
import { isInside } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { Environment } from '../../system/process.ts';
import { shellQuote } from '../../system/text.ts';
import { whyUnstartable } from './missing-program.ts';

/** Whether one selection would work here. */
export interface Proof {
  selection: Selection;
  /** `absent`: a built-in agent that is not installed. */
  status: 'ok' | 'failed' | 'absent';
  detail: string;
  next?: string;
}

export interface ProofSetting {
  invocation: Invocation;
  config: Config;
  /** The checkout, or the current folder outside one. */
  root: string;
}

/** Agents are heavy, and a starved one looks broken. */
const AT_ONCE = 2;

export function selectionKey({ agent, model, effort }: Selection): string {
  return JSON.stringify([agent, model, effort]);
}

/** One proof for each distinct selection. */
export function proveAll(selections: readonly Selection[], setting: ProofSetting): Promise<Proof[]> {
  const distinct = new Map(selections.map((selection) => [selectionKey(selection), selection]));
  const turns = new Semaphore(AT_ONCE);
  return Promise.all(
    [...distinct.values()].map((selection) =>
      turns.runExclusive(async () => ({ selection, ...(await prove(selection, setting)) })),
    ),
  );
}

async function prove(
  selection: Selection,
  { invocation, config, root }: ProofSetting,
): Promise<Omit<Proof, 'selection'>> {
  const { env, signal } = invocation;
  const { agent } = selection;
  try {
    requireKnown(selection, config);
  } catch (error) {
    return { status: 'failed', detail: toRoundfixError(error).message, next: toRoundfixError(error).hint };
  }
  const launch = findLaunch(selection, config, env);
  if (!launch) return { status: 'absent', detail: 'agent not installed', next: `${installHint(agent, env)}.` };
  if (launch.protocol === 'command') {
    const problem = await whyUnstartable(declaredAgent(config, agent)?.command ?? '', root, env);
    if (problem) return { status: 'failed', detail: problem, next: `Mend agents.${agent}.command in your config.` };
    return { status: 'ok', detail: 'a command agent, found but not run' };
  }
  const probe = await probeAgent(selection, launch, { env, signal, checkout: root });
  if (probe.kind === 'fault') {
    return { status: 'failed', detail: probe.fault.message, next: nextStep(probe.fault, agent, launch, env) };
  }
  const driver = launch.protocol === 'acp' ? 'ACP agent' : 'headless agent';
  const version = probe.version ? ` ${probe.version}` : '';
  return { status: 'ok', detail: `${driver}${version}, login: ${probe.login ?? 'unknown'}` };
}

function nextStep({ kind, hint }: Fault, agent: string, launch: Launch, env: Environment): string {
  if (kind === 'spawn')
    return `Check that \`${[launch.command.program, ...launch.command.args].map(shellQuote).join(' ')}\` starts.`;
  if (kind === 'selection') return 'Name one that it offers, with `roundfix profiles configure`.';
  // What `setup` installed is not on PATH.
  const login =
    kind === 'login' &&
    isInside(agentPrograms(env), launch.command.program) &&
    BUILT_IN_AGENTS.get(agent)?.packagedLogin;
  return login ? `Run \`${join(shellQuote(agentPrograms(env)), login)}\`.` : hint;
}
