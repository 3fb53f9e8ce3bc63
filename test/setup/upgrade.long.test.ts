import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { NPM_12, programsOf } from '../support/npm.ts';
import { repository } from '../support/scratch.ts';
import { BUILT, release, upstream } from '../support/upstream.ts';

function upgrader(source, binary) {
  return (...flags) => {
    const options = { cwd: source.outside, env: source.env, encoding: 'utf8' };
    const { status, stdout, stderr } = spawnSync(source.path(binary), ['upgrade', ...flags], options);
    return status === 0 ? stdout.trim() : `exit ${status}: ${stderr}`;
  };
}

test('on npm 12, a global install from git follows that repository: its branch, then its highest stable tag', () => {
  const source = upstream();
  source.env.PATH = `${programsOf(NPM_12)}:${source.env.PATH}`;
  source.sh(`npm install -g --install-links --allow-git=all --prefix ../global "git+file://$PWD"`);
  const upgrade = upgrader(source, '../global/bin/roundfix');
  const installed = () => JSON.parse(source.read('../global/lib/node_modules/roundfix/package.json')).version;
  expect(upgrade()).toBe(`already current ${BUILT.version}`);

  const tip = source.commit('later').git('rev-parse', 'HEAD').slice(0, 7);
  expect(upgrade('--check')).toMatch(new RegExp(`^upgrade available .* → ${BUILT.version}\\+${tip}$`));

  source.commit('release', release('90.0.0')).git('tag', 'v90.0.0');
  source.commit('candidate', release('91.0.0-rc.1')).git('tag', 'v91.0.0-rc.1');
  expect([upgrade('--check'), installed()]).toEqual([`upgrade available ${BUILT.version} → 90.0.0`, BUILT.version]);
  expect([upgrade(), installed()]).toEqual([`upgraded ${BUILT.version} → 90.0.0`, '90.0.0']);

  source.sh('git init -q ../empty');
  expect(upgrade('--from', 'empty')).toBe('no releases published');
  const other = repository({ 'package.json': '{"name": "roundfix", "version": "99.0.0"}' });
  expect(upgrade('--from', other.dir)).toMatch(/^exit 2: .*does not hold this program/s);
  expect(upgrade('--from', '/nowhere')).toMatch(/^exit 1: .*\/nowhere/s);
  expect(installed()).toBe('90.0.0');
});

test('a checkout is fast-forwarded and built again, but never over an edit', () => {
  const source = upstream();
  source.sh('git clone -q . ../checkout && cd ../checkout && npm ci');
  const upgrade = upgrader(source, '../checkout/dist/roundfix.js');
  source.commit('release', release('90.0.0'));
  const edited = `${source.read('../checkout/package.json')}\n`;
  source.write({ '../checkout/package.json': edited });
  expect([upgrade(), source.read('../checkout/package.json')]).toEqual([expect.stringMatching(/^exit 1/), edited]);
  source.sh('git -C ../checkout checkout -q .');
  expect(upgrade()).toBe(`upgraded ${BUILT.version} → 90.0.0`);
  expect(JSON.parse(source.read('../checkout/dist/source.json')).commit).toBe(source.git('rev-parse', 'HEAD'));
});
