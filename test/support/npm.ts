import { execFileSync } from 'node:child_process';

/** Runs npm with this machine's own settings, since a scratch HOME may not know the way to a registry. */
export function npmIn(cwd, ...args) {
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline', '--silent'];
  return execFileSync('npm', [...args, ...flags], { cwd, encoding: 'utf8' }).trim();
}
