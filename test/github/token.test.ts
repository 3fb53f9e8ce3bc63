import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { repository } from '../support/scratch.ts';

test('a github.com token goes only to a host that the user calls a GitHub', async () => {
  const seen = [];
  const forge = createServer(({ headers }, response) => {
    seen.push(headers.authorization.split(' ')[1]);
    response.writeHead(401).end('{}');
  });
  await once(forge.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => forge.close());
  const host = `127.0.0.1:${forge.address().port}`;
  // Some versions of gh answer with the variable, whatever host they are asked about.
  const project = repository().write({ '../bin/gh': '#!/bin/sh\necho "$GH_TOKEN$GITHUB_TOKEN"' });
  project.git('remote', 'add', 'origin', `http://${host}/team/tools.git`);
  const fetchWith = async (env) => {
    const { stderr } = await project.roundfix('fetch', '--pr', '1', { env });
    return { stderr, sent: [...new Set(seen.splice(0))] };
  };

  expect(await fetchWith({ GH_TOKEN: 'public', GITHUB_TOKEN: 'public', GH_HOST: 'github.com' })).toEqual({
    sent: [],
    stderr: expect.stringContaining(`GH_HOST=${host}`),
  });
  expect((await fetchWith({ GH_TOKEN: 'public', GH_ENTERPRISE_TOKEN: 'own' })).sent).toEqual(['own']);
  expect((await fetchWith({ GH_TOKEN: 'public', GH_HOST: host })).sent).toEqual(['public']);
});
