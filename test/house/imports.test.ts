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
  toolchains: 2,
  workspace: 3,
  gate: 3,
  engine: 4,
  workflows: 5,
  views: 6,
  cli: 6,
};
/** On one floor, only these folders may be imported by their neighbours. */
const SHARED = ['git', 'config', 'toolchains', 'workspace', 'views'];
/** Each family of workflows, and the others that it may import. */
const ARROWS = {
  deliver: ['implement', 'review', 'specs'],
  do: ['review', 'status'],
  feedback: [],
  implement: ['specs'],
  release: [],
  repair: [],
  review: ['implement'],
  runs: [],
  setup: ['implement'],
  specs: [],
  status: ['runs'],
  tdd: [],
  upgrade: ['release'],
  verify: ['specs'],
};

const names = readdirSync(join(PACKAGE, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
const sources = new Map(names.map((name) => [name, readFileSync(join(PACKAGE, 'src', name), 'utf8')]));
const folderOf = (name) => name.split('/')[0];

function importsOf(name) {
  const found = sources.get(name).matchAll(/(?:from |import\()'(\.[^']*\.ts)'/g);
  return [...found].map(([, path]) => posix.join(posix.dirname(name), path));
}
const imports = names.flatMap((name) => importsOf(name).map((target) => [name, target]));
const importsWhere = (isWrong) => imports.filter(([from, to]) => isWrong(from, to)).map((pair) => pair.join(' -> '));

test('imports run downward', () => {
  const isAllowed = (from, to) =>
    from === to || FLOORS[to] < FLOORS[from] || (FLOORS[to] === FLOORS[from] && SHARED.includes(to));
  expect(importsWhere((from, to) => !isAllowed(folderOf(from), folderOf(to)))).toEqual([]);
});

test('a workflow imports another only along an arrow', () => {
  const familyOf = (name) => /^workflows\/([^/]+)\//.exec(name)?.[1];
  const isAllowed = (from, to) => !from || !to || from === to || ARROWS[from].includes(to);
  expect([...new Set(names.flatMap((name) => familyOf(name) ?? []))].sort()).toEqual(Object.keys(ARROWS));
  expect(importsWhere((from, to) => !isAllowed(familyOf(from), familyOf(to)))).toEqual([]);
});

test('only the gate imports its findings', () => {
  expect(importsWhere((from, to) => to.startsWith('gate/tamper/') && folderOf(from) !== 'gate')).toEqual([]);
});

test('imports make no cycle, through types either', () => {
  const [cleared, cycles] = [new Set(), []];
  function visit(name, path) {
    if (path.includes(name)) cycles.push([...path.slice(path.indexOf(name)), name].join(' -> '));
    else if (!cleared.has(name)) for (const target of importsOf(name)) visit(target, [...path, name]);
    cleared.add(name);
  }
  for (const name of names) visit(name, []);
  expect(cycles).toEqual([]);
  expect(importsOf('engine/attempt.ts')).toContain('engine/judge-and-land.ts');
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
