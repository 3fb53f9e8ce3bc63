import type { Config } from '../config/schema.ts';
import { runProcess, shell } from '../system/process.ts';
import { shellQuote } from '../system/text.ts';
import { BUILT_IN_AGENTS, type BuiltInAgent } from './catalog.ts';
import { declaredAgent, findBuiltIn, type Launch, namedProgram } from './launch.ts';
import type { Selection, SessionOptions } from './session.ts';

const PROBE_TIMEOUT_MS = 120_000;

/** The built-in agent that a selection names, where it runs in a Docker image, which has none of this machine's programs. */
export function agentInImage({ agent, command }: Selection, config: Config): BuiltInAgent | undefined {
  const isOwn = (command ?? declaredAgent(config, agent)?.command) !== undefined;
  return config.sandbox === 'docker' && !isOwn ? BUILT_IN_AGENTS.get(agent) : undefined;
}

/** Asks the image which of the agent's programs it has. */
export async function findInImage(
  agent: BuiltInAgent,
  { confine, cwd, env }: SessionOptions,
): Promise<Launch | undefined> {
  const programs = [agent.acp[0], namedProgram(agent, env) ?? agent.plain?.protocol].flatMap((name) => name ?? []);
  const script = `for name in ${programs.map(shellQuote).join(' ')}; do command -v "$name" >/dev/null && echo "$name"; done`;
  const { stdout } = await runProcess({ ...confine(shell(script), []), cwd, env, timeoutMs: PROBE_TIMEOUT_MS });
  const present = stdout.toString().split('\n');
  return findBuiltIn(agent, env, (program) => present.find((name) => name === program));
}
