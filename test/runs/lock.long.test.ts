import { fork } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Scratch } from '../support/scratch.ts';

const scratch = new Scratch();
const program = join(scratch.outside, 'rival.mjs');
let rivals = [];

async function startRival() {
  const rival = fork(program, { execArgv: [], env: {} });
  await once(rival, 'message');
  return rival;
}

async function claim(rival, path, at = 0) {
  rival.send({ path, at });
  return (await once(rival, 'message'))[0];
}

async function race(path) {
  const at = Date.now() + 15;
  const claims = await Promise.all(rivals.map((rival) => claim(rival, path, at)));
  return rivals.filter((_, index) => claims[index] === 'owned');
}

async function deadOwnersLock(name) {
  const owner = await startRival();
  await claim(owner, scratch.path(name));
  owner.kill('SIGKILL');
  await once(owner, 'exit');
  return scratch.path(name);
}

const ownerOf = (path) => JSON.parse(readFileSync(path, 'utf8'));

beforeAll(async () => {
  const entryPoints = [join(import.meta.dirname, 'lock-rival.ts')];
  buildSync({ entryPoints, outfile: program, bundle: true, format: 'esm', platform: 'node' });
  rivals = await Promise.all(Array.from({ length: 16 }, startRival));
});

afterAll(() => {
  for (const rival of rivals) rival.kill('SIGKILL');
});

test("sixteen processes racing for a dead owner's lock give one owner, 300 times out of 300", async () => {
  const dead = await deadOwnersLock('dead');
  for (let round = 0; round < 300; round++) {
    const path = scratch.path(`lock-${round}`);
    copyFileSync(dead, path);
    expect((await race(path)).map(({ pid }) => pid)).toEqual([ownerOf(path).pid]);
  }
  expect(readdirSync(scratch.dir).filter((name) => name.includes('.'))).toEqual([]);
});

test('a rival that died while taking over is taken over from in turn', async () => {
  const path = await deadOwnersLock('twice');
  await deadOwnersLock(`twice.after-${ownerOf(path).token.slice(0, 8)}`);
  expect(await race(path)).toHaveLength(1);
});

test('a suspended owner keeps its lock', async () => {
  const [owner, path] = [await startRival(), scratch.path('suspended')];
  await claim(owner, path);
  owner.kill('SIGSTOP');
  const winners = await race(path);
  owner.kill('SIGKILL');
  expect(winners).toEqual([]);
});

test.each([
  ['a reused pid', (owner) => JSON.stringify({ ...owner, pid: process.pid }), 1],
  ['a record that a power cut emptied', () => '', 1],
  ['an owner on another host', (owner) => JSON.stringify({ ...owner, host: 'elsewhere' }), 0],
])('%s', async (name, rewrite, winners) => {
  const path = await deadOwnersLock(name);
  writeFileSync(path, rewrite(ownerOf(path)));
  expect(await race(path)).toHaveLength(winners);
});
