import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { connectGitHub } from '../../src/github/connect.ts';
import { reviewedProject } from '../support/github/reviewed-project.ts';
import { hasProgram, repository } from '../support/scratch.ts';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const relay = (client, port) => pipeline(client, connect(port, '127.0.0.1'), client, () => {});

test.skipIf(!hasProgram('openssl'))('requests go through HTTPS_PROXY, except to what NO_PROXY names', async () => {
  const { project, github, run } = await reviewedProject();
  project.sh(`cd ..; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert \
    -subj /CN=test -addext subjectAltName=DNS:localhost`);
  const [key, cert] = ['../key', '../cert'].map((name) => readFileSync(project.path(name)));
  const port = await listen(createTlsServer({ key, cert }, (client) => relay(client, new URL(github.url).port)));
  const tunnels = new Set();
  const proxy = createServer().on('connect', ({ url, headers }, client) => {
    tunnels.add(`${url} ${atob(headers['proxy-authorization'].split(' ')[1])}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    relay(client, port);
  });
  const HTTPS_PROXY = `me:secret@127.0.0.1:${await listen(proxy)}`;
  const base = { GITHUB_API_URL: `https://localhost:${port}`, NODE_EXTRA_CA_CERTS: project.path('../cert') };
  const fetchWith = (env) => run('fetch', { env: { ...base, ...env } });

  expect((await fetchWith({ HTTPS_PROXY, no_proxy: 'example.com, localhost' })).code).toBe(0);
  expect([...tunnels]).toEqual([]);
  expect(await fetchWith({ HTTPS_PROXY, NO_PROXY: 'host,localhost:1' })).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining('Warning'),
  });
  expect([...tunnels]).toEqual([`localhost:${port} me:secret`]);
  const { code, stderr } = await fetchWith({ HTTPS_PROXY: `socks5://${HTTPS_PROXY}` });
  expect([code, stderr]).toEqual([2, expect.stringContaining('HTTPS_PROXY is not the URL of an HTTP proxy')]);
  expect(stderr).not.toContain('secret');
});

test.skipIf(!hasProgram('ssh')).each([
  ['git@personal.gh:acme/widgets.git', 'github.com'],
  ['ssh://git@over-443.example:443/acme/widgets', 'github.com'],
  ['office:acme/widgets', 'git.example.com'],
  ['git@tunnel.example.com:acme/widgets', 'tunnel.example.com'],
  ['git@plain.example.com:acme/widgets', 'plain.example.com'],
  ['https://personal.gh/acme/widgets', 'personal.gh'],
])('the remote %s is on %s, going by the ssh config', async (url, host) => {
  const aliases = {
    'personal.gh': 'github.com',
    'over-443.*': 'ssh.github.com',
    office: 'git.example.com',
    'tunnel.example.com': '127.0.0.1',
  };
  const config = Object.entries(aliases).map(([alias, name]) => `Host ${alias}\n  HostName ${name}\n`);
  const project = repository().write({ '../ssh-config': config.join(''), '../bin/gh': '#!/bin/sh\necho dummy' });
  project.sh(`git remote add origin ${url}; git config core.sshCommand "ssh -F $SCRATCH/ssh-config"`);
  const place = { cwd: project.dir, env: project.env };
  const { api } = await connectGitHub(place, { ...place, signal: new AbortController().signal, note() {} });
  expect(api.location.host).toBe(host);
});
