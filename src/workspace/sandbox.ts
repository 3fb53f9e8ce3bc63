import type { Config } from '../config/schema.ts';
import type { GitPlace } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import type { Command } from '../system/process.ts';
import type { Use } from './workspace.ts';

export interface Confinement {
  config: Config;
  workspace: GitPlace;
  repository: Repository;
  use: Use;
}

export function confine(command: Command, { config, workspace, use }: Confinement): Command {
  if (config.sandbox === 'none') return command;
  const writable = [workspace.cwd, ...(use.writable ?? [])].flatMap((path) => ['--bind-try', path, path]);
  const args = ['--ro-bind', '/', '/', '--dev', '/dev', ...writable, '--', command.program, ...command.args];
  return { program: 'bwrap', args };
}
