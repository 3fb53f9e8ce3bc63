import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { BUILT_IN_AGENTS } from '../../src/agents/catalog.ts';
import { SCRIPTED_ACP } from '../agents/sessions.ts';
import { NPM_12, programsOf } from '../support/npm.ts';
import { repository } from '../support/scratch.ts';

/** A registry on loopback that has one version of one package. */
async function serve(manifest, tarball) {
  const server = createServer(({ url, headers }, response) => {
    if (url.endsWith('.tgz')) return response.end(tarball);
    const { name, version } = manifest;
    const dist = { tarball: `http://${headers.host}/${name}/-/${name}-${version}.tgz` };
    response.setHeader('content-type', 'application/json');
    return response.end(JSON.stringify({ name, versions: { [version]: { ...manifest, dist } } }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('on npm 12, setup installs an agent that is a stub until its install script has run', async () => {
  const [name, version] = BUILT_IN_AGENTS.get('opencode').npm.split('@');
  const manifest = { name, version, bin: { opencode: 'stub' }, scripts: { postinstall: 'cp real stub' } };
  const project = repository({ 'package.json': '{"scripts":{"test":"true"}}' }).write({
    '../package/package.json': JSON.stringify(manifest),
    '../package/stub': '#!/bin/sh\nexit 1',
    '../package/real': SCRIPTED_ACP,
  });
  project.sh('tar -czf ../agent.tgz -C .. package');
  project.env.npm_config_registry = await serve(manifest, readFileSync(project.path('../agent.tgz')));
  project.env.PATH = `${programsOf(NPM_12)}:${project.env.PATH}`;

  const { code, stdout } = await project.roundfix('setup', '--agent', 'opencode', '--yes');
  expect([code, stdout]).toEqual([0, expect.stringContaining('opencode: installed')]);
});
