import type { Command, Environment, ProcessSpec } from '../system/process.ts';
import type { Launch } from './launch.ts';
import type { Selection, SessionOptions, Turn } from './session.ts';

/** All that a driver is given. */
export interface Setting extends SessionOptions {
  selection: Selection;
  launch: Launch;
}

/** The agent's process, in its workspace and inside the sandbox. */
export function processFor(setting: Setting, env: Environment, args: readonly string[] = []): ProcessSpec {
  const { launch, cwd } = setting;
  const command: Command = { program: launch.command.program, args: [...launch.command.args, ...args] };
  // Some clients believe PWD rather than their working directory.
  return { ...setting.confine(command, launch.state), cwd, env: { ...setting.env, ...launch.env, ...env, PWD: cwd } };
}

/** The prompt for an agent that remembers nothing of this conversation. */
export function promptWithRecap({ recap, prompt }: Turn): string {
  return recap ? `${recap}\n\n${prompt}` : prompt;
}
