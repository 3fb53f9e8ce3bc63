import { execFileSync } from 'node:child_process';
import { Scratch } from './scratch.ts';

/** Runs npm with this machine's own settings, since a scratch HOME may not know the way to a registry. */
export function npmIn(cwd, ...args) {
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline', '--silent'];
  return execFileSync('npm', [...args, ...flags], { cwd, encoding: 'utf8' }).trim();
}

/** Installs a package's programs, and gives the folder that holds them. */
export function programsOf(spec) {
  const { dir } = new Scratch();
  npmIn(dir, 'install', '--prefix', dir, spec);
  return `${dir}/node_modules/.bin`;
}

/** By default it takes no git URL and runs no install script. */
export const NPM_12 = 'npm@12.2.3';
