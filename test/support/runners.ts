import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasProgram } from './scratch.ts';

const PINNED = ['mocha@11.8.0', 'vitest@4.1.12', 'jest@29.7.0'];

/** The folder of the JavaScript runners' programs. They are installed once, outside the checkout. */
export function javascriptRunners() {
  const cache = join(tmpdir(), `roundfix-runners-${PINNED.join('-')}`);
  if (!existsSync(cache)) {
    const draft = mkdtempSync(`${cache}.`);
    execFileSync('npm', ['install', '--prefix', draft, '--no-audit', '--no-fund', ...PINNED], { stdio: 'pipe' });
    try {
      renameSync(draft, cache);
    } catch {
      // Another test file got there first.
      rmSync(draft, { recursive: true });
    }
  }
  return join(cache, 'node_modules/.bin');
}

export const hasPytest = spawnSync('/usr/bin/python3', ['-c', 'import pytest']).status === 0;

/** The toolchain's own folder, since rustup's launchers need the real HOME. */
const sysroot = spawnSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).stdout?.trim();
export const cargoFolder = sysroot && existsSync(join(sysroot, 'bin/cargo')) ? join(sysroot, 'bin') : undefined;

const goRoot = spawnSync('go', ['env', 'GOROOT'], { encoding: 'utf8' }).stdout?.trim();
export const goFolder = goRoot ? join(goRoot, 'bin') : undefined;
export const hasGo = goFolder !== undefined || hasProgram('go');
export const goCache = join(tmpdir(), 'roundfix-go-cache');
