import type { Environment } from '../system/process.ts';

export function isTerminal(stream: object): boolean {
  return 'isTTY' in stream && stream.isTTY === true;
}

export function wantsColor(env: Environment, stream: object): boolean {
  if (env.ROUNDFIX_COLOR === 'always' || env.ROUNDFIX_COLOR === 'never') return env.ROUNDFIX_COLOR === 'always';
  return !env.NO_COLOR && env.TERM !== 'dumb' && isTerminal(stream);
}
