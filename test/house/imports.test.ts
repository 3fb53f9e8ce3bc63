import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE } from '../support/scratch.ts';

const FLOORS = {
  system: 1,
  git: 2,
  config: 2,
  journal: 2,
  documents: 2,
  github: 2,
  agents: 2,
  workspace: 3,
  gate: 3,
  engine: 4,
  workflows: 5,
  views: 6,
  cli: 6,
};
/** On one floor, only these folders may be imported by their neighbours. */
const SHARED = ['git', 'config', 'workspace', 'views'];

const names = readdirSync(join(PACKAGE, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
const sources = new Map(names.map((name) => [name, readFileSync(join(PACKAGE, 'src', name), 'utf8')]));
const folderOf = (name) => name.split('/')[0];

/** A type leaves nothing behind at run time, so it can go upward no more than a value, but makes no cycle. */
function importsOf(name, { types }) {
  const found = sources
    .get(name)
    .matchAll(/^(?:import|export) (type )?[^';]*'(\.[^']*\.ts)';|import\('(\.[^']*\.ts)'\)/gm);
  return [...found].flatMap(([, type, path, lazy]) =>
    type && !types ? [] : posix.join(posix.dirname(name), path ?? lazy),
  );
}

test('imports run downward', () => {
  const isAllowed = (from, to) =>
    from === to || FLOORS[to] < FLOORS[from] || (FLOORS[to] === FLOORS[from] && SHARED.includes(to));
  const upward = names.flatMap((name) =>
    importsOf(name, { types: true }).flatMap((target) =>
      isAllowed(folderOf(name), folderOf(target)) ? [] : `${name} -> ${target}`,
    ),
  );
  expect(upward).toEqual([]);
});

test('imports make no cycle', () => {
  const [cleared, cycles] = [new Set(), []];
  function visit(name, path) {
    if (path.includes(name)) cycles.push([...path.slice(path.indexOf(name)), name].join(' -> '));
    else if (!cleared.has(name)) for (const target of importsOf(name, { types: false })) visit(target, [...path, name]);
    cleared.add(name);
  }
  for (const name of names) visit(name, []);
  expect(cycles).toEqual([]);
  expect(importsOf('engine/attempt.ts', { types: false })).toContain('engine/hearing.ts');
});

test.each([
  ['processes are started', /from 'node:child_process'/, ['system']],
  [
    'the terminal and the process are touched',
    /\bconsole\.(log|error|warn)\(|\bprocess\.(exit\(|cwd\(|env\b|stdout|stderr)/,
    ['cli', 'views'],
  ],
  ['agents are given a turn', /\.turn\(/, ['agents', 'engine']],
])('%s in one place', (_what, pattern, folders) => {
  expect(names.filter((name) => pattern.test(sources.get(name)) && !folders.includes(folderOf(name)))).toEqual([]);
});
