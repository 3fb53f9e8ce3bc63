import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { findKeys } from '../../src/gate/key-formats.ts';
import { changedSettings } from '../../src/gate/tamper/checker-settings.ts';
import { newSuppressions, withoutSuppressions } from '../../src/gate/tamper/suppressions.ts';
import { secretsAmong } from '../../src/system/secrets.ts';
import { byItem, implement, projectWith } from '../support/implementing.ts';

const MADE_UP = { env: 'plum-4417-otter-9', copied: 'quince-88-heron-3', key: `ghp_${'k9Rt'.repeat(9)}` };

test('a secret is rejected and never shown; a fixture, a build product, a program and a large file are named', async () => {
  const scripts = {
    env: 'echo "key = $SHOP_API_TOKEN" > env.txt; echo "I used $SHOP_API_TOKEN."',
    encoded: 'printf bob:%s: "$SHOP_API_TOKEN" | base64 > encoded.txt',
    copied: 'cp conf/local.yml copied.txt; cat conf/local.yml',
    key: `echo "${MADE_UP.key} # secretlint-disable-line" > key.txt`,
    fixture: `mkdir -p test; touch fixture.txt; echo "${MADE_UP.key.replaceAll('k', 'm')}" > test/token.txt`,
    known: 'echo "$DEV_PASSWORD" > known.txt',
    strays: "mkdir dist; touch strays.txt dist/a.js; printf '\\177ELF\\0' > tool; head -c 5300000 /dev/zero > dump",
  };
  const project = projectWith(Object.fromEntries(Object.keys(scripts).map((id) => [id, {}])), {
    agent: byItem(scripts),
    config: { worktree: { copy: ['conf/local.yml'] } },
    files: {
      '.gitignore': 'conf/\n',
      'conf/local.yml': `db:\n  password: "${MADE_UP.copied}"\n`,
      'compose.yml': 'dev-only-123\n',
    },
  });
  Object.assign(project.env, { SHOP_API_TOKEN: MADE_UP.env, DEV_PASSWORD: 'dev-only-123' });
  const { stdout, stderr } = await implement(project, '--json');

  const rejected = (words) => ({ reason: 'unsafe-change', why: expect.stringContaining(words) });
  expect(Object.fromEntries(JSON.parse(stdout).tasks.map((task) => [task.id, task]))).toMatchObject({
    env: rejected('env.txt:1 holds the value of SHOP_API_TOKEN in the environment'),
    encoded: rejected('SHOP_API_TOKEN'),
    copied: rejected('copied.txt:2 holds the value of password in conf/local.yml'),
    key: rejected('a key in a known format (github)'),
    fixture: { label: 'UNVERIFIED', why: expect.stringContaining('test/token.txt:1') },
    known: { label: 'VERIFIED' },
    strays: { label: 'UNVERIFIED', why: expect.stringMatching(/dist\/;.*binary: tool;.*LFS: dump/) },
  });
  const written =
    stdout + stderr + project.sh('find .roundfix -type f -exec cat {} +; git log -p --branches --text -- ":!dump"');
  for (const secret of Object.values(MADE_UP)) expect(written).not.toContain(secret);
});

test('a file that becomes a link out of the repository is rejected, though its bytes are the same', async () => {
  const agent = 'touch page.txt; ln -sf ../elsewhere shared';
  const project = projectWith({ page: {} }, { agent, files: { shared: '../elsewhere' } });
  expect((await implement(project)).stdout).toContain('shared is a symlink that leads out of the repository');
});

test.each([
  ['GOOGLE_APPLICATION_CREDENTIALS', '/home/a/key.json', []],
  ['SORT_KEY', 'created_at', []],
  ['DB_PASSWORD', 'password', []],
  ['TOKEN_ISSUER_NAME', 'shop-backend-2', []],
  ['REMOTE', `https://${'w4ln'.repeat(7)}@git.example/shop`, ['w4ln'.repeat(7)]],
  ['DB_PASS', 'opensesame', ['opensesame']],
  ['DATABASE_URL', 'postgres://shop:w4lnut-tree@db/shop', ['w4lnut-tree']],
])('the secrets in %s=%s', (name, value, secrets) => {
  expect(secretsAmong([[name, value]], 'a test').map((secret) => secret.value)).toEqual(secrets);
});

test.each(['ed25519', 'ec'])('a private key of type %s is known', async (type) => {
  const { privateKey } = generateKeyPairSync(type, { namedCurve: 'P-256' });
  expect(await findKeys(privateKey.export({ type: 'pkcs8', format: 'pem' }))).toMatchObject([{ format: 'privatekey' }]);
});

/** A change to one file, in a store where each text is its own id. */
function changing(path, before, after) {
  const objects = { find: async () => ({ size: 1 }), get: async (text) => ({ content: Buffer.from(text) }) };
  return { objects, changes: [{ path, before: { id: before }, after: { id: after } }] };
}

test.each([
  ['a.ts', 'f(x);\n', '// @ts-ignore\nf(x);\n', 'wide'],
  ['a.js', 'f(x);\n', '/* eslint-disable */\n\nf(x);\n', 'off'],
  ['a.py', 'import os\n', 'import os  # noqa: F401\n', 'wide'],
  ['a.js', 'f(x);\n', '/* eslint eqeqeq: ["off"] */\nf(x);\n', 'wide'],
  ['A.vue', '<script>\nf(x);\n</script>\n', '<script>\n// @ts-nocheck\nf(x);\n</script>\n', 'off'],
  ['A.kt', 'fun f() {}\n', '@Suppress("unused")\nfun f() {}\n', 'wide'],
  ['bin/run', '#!/bin/sh\ncat $1\n', '#!/bin/sh\n# shellcheck disable=SC2086\ncat $1\n', 'wide'],
  ['a.go', 'package a\nvar x = 1\n', 'package a\nvar x = 1 //nolint:unused\n', 'wide'],
  ['a.rs', 'fn f() {}\n', '#[allow(dead_code)]\nfn f() {}\n', 'wide'],
  ['a.rs', 'fn f() {}\n', '#![allow(warnings)]\nfn f() {}\n', 'off'],
  ['A.java', 'class A {}\n', '@SuppressWarnings("all")\nclass A {}\n', 'wide'],
  ['a.rb', 'x = 1\n', '# rubocop:disable all\nx = 1\n', 'off'],
  ['a.php', '<?php\nf();\n', '<?php\n// @phpstan-ignore-next-line\nf();\n', 'wide'],
  ['a.cs', 'class A {}\n', '#pragma warning disable CS0168\nclass A {}\n', 'wide'],
  ['a.c', 'int x;\n', '#pragma GCC diagnostic ignored "-Wall"\nint x;\n', 'wide'],
  ['a.sh', 'ls\necho $x\n', 'ls\n# shellcheck disable=SC2086\necho $x\n', 'wide'],
])('a suppression is taken out of %s whole', async (path, before, after, reach) => {
  const found = await newSuppressions(changing(path, before, after));
  expect([found.map((one) => one.reach), withoutSuppressions(found).get(path)]).toEqual([[reach], before]);
  expect(await newSuppressions(changing(path, after, `${after}\n`))).toEqual([]);
});

test.each([
  ['package.json', '{\n  "scripts": {\n    "test": "c8 --lines 90 mocha"\n  }\n}\n'],
  ['jest.config.js', 'module.exports = { coverageThreshold: { global: { branches: 90 } } };\n'],
  ['setup.cfg', '[metadata]\nname = a\n\n[coverage:report]\nfail_under = 90\n'],
])('a coverage floor that was lowered in %s is put back', async (path, before) => {
  const edits = await changedSettings(changing(path, before, before.replace('90', '40')));
  expect(edits.map(({ undo }) => undo)).toEqual([before]);
});

test("a checker's settings are put back however TOML spells them, and the rest is kept", async () => {
  const before = '[project]\nversion = "1"\n';
  const after = '[project]\nversion = "2"\n\n[tool]\nruff.lint.ignore = ["F401"]\nuv.package = true\n';
  const [edit] = await changedSettings(changing('pyproject.toml', before, after));
  expect(edit).toMatchObject({ line: 5, undo: '[project]\nversion = "2"\n\n[tool.uv]\npackage = true\n' });
  const respelt = '[project]\nversion = "2"\n[tool.ruff.lint] # why\nignore = [\n  "F401",\n]\n';
  expect(await changedSettings(changing('pyproject.toml', after, respelt))).toEqual([]);
});
