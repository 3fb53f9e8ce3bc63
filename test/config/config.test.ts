import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { decodeText, encodeText } from '../../src/system/decode-text.ts';
import { parseDuration } from '../../src/system/duration.ts';
import { RoundfixError } from '../../src/system/errors.ts';
import { parseYaml } from '../../src/system/yaml.ts';
import { savedAs } from '../support/editors.ts';
import { CORPUS, Scratch } from '../support/scratch.ts';

function load(project, user = null) {
  const scratch = new Scratch().write({ '.roundfixrc.yml': project, '../home/.roundfix/config.yml': user });
  const notes = [];
  const config = loadConfig(scratch.dir, { env: scratch.env, note: (text) => notes.push(text) });
  return { config, notes, home: scratch.home };
}

function refusal(action) {
  try {
    action();
  } catch (error) {
    expect(error).toBeInstanceOf(RoundfixError);
    return error.located;
  }
  throw new Error('it was accepted');
}

test('with no file, defaults are filled and inferred keys stay unset', () => {
  const { config, notes, home } = load(null);
  expect(config.worktree).toEqual({
    concurrency: 2,
    location: `${home}/roundfix-workspaces`,
    bootstrap_timeout: 600_000,
  });
  expect([config.defaults.verification, config.specs.root, config.repair.mode]).toEqual([undefined, undefined, 'ask']);
  expect(notes).toEqual([]);
});

test('the project overrides the user key by key, and replaces a list or a profile whole', () => {
  const { config } = load(
    'worktree: {copy: []}\nnotify: {command: ""}\nprofiles: {qa: {preferred: {runtime: b}}}\nwatch:\n',
    `worktree: {copy: [.env], concurrency: 5}
notify: {command: ring}
watch: {max_rounds: 9}
profiles:
  qa: {preferred: {runtime: a, model: m}, fallbacks: [{runtime: c}]}
  docs: {preferred: {runtime: a}}`,
  );
  expect(config).toMatchObject({
    worktree: { copy: [], concurrency: 5 },
    notify: { command: '' },
    watch: { max_rounds: 9 },
  });
  expect(config.profiles.qa).toEqual({ preferred: { runtime: 'b' }, fallbacks: [] });
  expect(config.sources).toMatchObject({ 'profiles.qa': 'project', 'profiles.docs': 'user' });
});

test("a project's defaults.agent outranks the user's general profile, but not its own", () => {
  const general = 'profiles: {general: {preferred: {runtime: claude}}}\n';
  const legacy = 'defaults: {agent: codex}\nruntimes: {codex: {model: 5.10}}\n';
  expect(load(legacy, general).config.profiles.general.preferred).toEqual({ runtime: 'codex', model: '5.10' });
  expect(load(legacy + general).config.profiles.general.preferred).toEqual({ runtime: 'claude' });
});

test('values are read as meant', () => {
  const { config } = load(
    'defaults: {verification: true}\nwatch: {auto_push: no}\nstore: {journal_retention: 0}\nverification: {timeout: 9999h}',
  );
  expect(config).toMatchObject({
    defaults: { verification: 'true' },
    watch: { auto_push: false },
    store: { journal_retention: 0 },
    verification: { timeout: 2 ** 31 - 1 },
  });
});

test('a config with the other YAML ending is not ignored in silence', () => {
  const { dir, env } = new Scratch().write({ '.roundfixrc.yaml': '' });
  const notes = [];
  loadConfig(dir, { env, note: (text) => notes.push(text) });
  expect(notes).toEqual(['config: .roundfixrc.yaml is not read; rename it to .roundfixrc.yml']);
});

test('a quoted number, a choice in capitals and old Mac line ends are read as meant', () => {
  const { config } = load('resolve:\r  batch_size: "4"\rverification:\r  require: VERIFIED\r');
  expect(config).toMatchObject({ resolve: { batch_size: 4 }, verification: { require: 'verified' } });
});

test('keys that are unknown, retired or in the wrong scope warn, and a doubtful repair.mode is off', () => {
  const { config, notes } = load(`watch:
  max_round: 2
batch_size: 4
worktree.concurrency: 8
jev: {x: 1}
resolve: {concurrent: 2}
runs: {max_active: 9}
repair: {mode: auto}
__proto__: {sandbox: docker}
`);
  expect(notes).toEqual([
    'config: unknown key watch.max_round is ignored; did you mean watch.max_rounds? (.roundfixrc.yml:2)',
    'config: unknown key batch_size is ignored; did you mean resolve.batch_size? (.roundfixrc.yml:3)',
    'config: unknown key worktree.concurrency is ignored; write its parts as nested keys (.roundfixrc.yml:4)',
    'config: unknown key jev is ignored (.roundfixrc.yml:5)',
    'config: resolve.concurrent is deprecated and ignored; use worktree.concurrency',
    'config: runs.max_active is ignored in a project; set it in ~/.roundfix/config.yml (.roundfixrc.yml:7)',
    'config: repair.mode is "auto", not ask, auto-propose or off, so it is off (.roundfixrc.yml:8)',
    'config: unknown key __proto__ is ignored (.roundfixrc.yml:9)',
  ]);
  expect(config).toMatchObject({ repair: { mode: 'off' }, runs: { max_active: 3 }, sandbox: 'none' });
});

test.each([
  ['\nworktree:\n  concurrency: 0', '3: worktree.concurrency must be a whole number, 1 or more, not "0"'],
  ['watch:\n  poll_interval: 30', '2: watch.poll_interval must be a duration such as 30s, 10m or 1h30m, not "30"'],
  ['watch: {quiet_period: 0s}', '1: watch.quiet_period must be longer than zero, not "0s"'],
  ['sandbox: jail', '1: sandbox must be one of none, bubblewrap, docker, not "jail"'],
  ['worktree:\n  copy:\n    - a\n    - ../b', '4: worktree.copy[1] must be a path inside the repository, not "../b"'],
  ['agents:\n  mine:\n    protocol: acp', '2: agents.mine.command is missing'],
  ['agents: [a]', '1: agents must be a mapping, not a list'],
  ['just text', '1: the config must be a mapping, not "just text"'],
  ['logs:\n  agent:\u00a0true\n  x: 1', '2: invalid YAML: a no-break or wide space stands where a plain one belongs'],
  ['logs: {}\nlogs: {}', '2: invalid YAML: duplicate key "logs"'],
  [
    'verification:\n  test_paths:\n    - *.js',
    '3: invalid YAML: *.js names no anchor; put a value that starts with * in quotes',
  ],
])('%j is refused by line and key', (text, message) => {
  expect(refusal(() => load(text))).toBe(`.roundfixrc.yml:${message}`);
});

test.each(['bom', 'utf-16le', 'utf-16be'])('a config saved as %s reads like UTF-8', (editor) => {
  const text = '# café\nnotify:\n  command: |\n    echo é\n    true\n';
  expect(load(savedAs[editor](text)).config.notify).toEqual(load(text).config.notify);
});

test('a byte that is not UTF-8 is a warning, and a refusal inside a command', () => {
  const { config, notes } = load(Buffer.from('notify:\n  # déjà vu\n  command: echo hi\n', 'latin1'));
  expect(config.notify.command).toBe('echo hi');
  expect(notes).toEqual(['config: the word "d\ufffdj\ufffd" holds a byte that is not UTF-8 (.roundfixrc.yml:2)']);
  expect(refusal(() => load(Buffer.from('notify:\n  command: echo é\n', 'latin1')))).toBe(
    '.roundfixrc.yml:2: notify.command holds a byte that is not UTF-8',
  );
});

test('a flood of unknown keys is counted, not listed', () => {
  const { notes } = load(Array.from({ length: 500 }, (_, index) => `k${index}: 1`).join('\n'));
  expect([notes.length, notes.at(-1)]).toEqual([21, 'config: 480 more unknown keys are ignored (.roundfixrc.yml)']);
});

test('each limit is named, and what is just within it is read', () => {
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
  const aliases = (count) => `a: &a 1\nb: [${'*a,'.repeat(count)}]`;
  const laughs = [1, 2, 3, 4, 5, 6].map((n) => `k${n}: &k${n} [${`*k${n - 1},`.repeat(9)}]`).join('\n');
  expect(parseYaml(nested(64), 'f').value).toHaveLength(1);
  expect(parseYaml(aliases(100), 'f').value.b).toHaveLength(100);
  expect(refusal(() => load(nested(65)))).toMatch(/limit of 64/);
  expect(refusal(() => load(nested(1_000_000)))).toMatch(/limit of 64/);
  expect(refusal(() => load('- '.repeat(100_000)))).toMatch(/limit of 64/);
  expect(refusal(() => load(aliases(101)))).toMatch(/limit of 100/);
  expect(refusal(() => load(`k0: &k0 x\n${laughs}`))).toMatch(/limit of 100/);
  expect(refusal(() => load('a: &a [*a]'))).toMatch(/contains itself/);
  expect(refusal(() => load('#'.repeat(4 * 1024 * 1024 + 1)))).toMatch(/limit of 4 MiB/);
});

describe('for any input', () => {
  const options = { seed: 1, numRuns: 300 };
  const acceptsOrRefuses = (action) => {
    try {
      action();
      return true;
    } catch (error) {
      return error instanceof RoundfixError && error.file !== undefined;
    }
  };

  test('decoded text is encoded back to the same bytes', () => {
    const marks = fc.constantFrom([0x20], [0xef, 0xbb, 0xbf, 0x20]);
    const property = fc.property(marks, fc.uint8Array(), (mark, rest) => {
      const bytes = Buffer.from([...mark, ...rest]);
      return acceptsOrRefuses(() => {
        const { text, encoding } = decodeText(bytes, 'f');
        expect(encodeText(text, encoding)).toEqual(bytes);
      });
    });
    fc.assert(property, options);
  });

  test('a config is read or refused, and never crashes', () => {
    const pieces = [
      'watch',
      'agents',
      'profiles',
      'qa',
      'copy',
      '<<',
      ': ',
      '\n',
      '  ',
      '- ',
      '[',
      ']',
      '{',
      '}',
      '&a ',
      '*a',
      '!!set ',
      '!!binary ',
      '? ',
      '1',
      '"',
      '|',
      '---',
    ];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(texts, (text) => acceptsOrRefuses(() => load(text))),
      options,
    );
  });

  test('a duration is the sum of its parts', () => {
    const sums = (h, m, ms) => parseDuration(`${h}h${m}.5m${ms}ms`) === h * 3_600_000 + m * 60_000 + 30_000 + ms;
    fc.assert(fc.property(fc.nat(999), fc.nat(999), fc.nat(999), sums), options);
    expect(['', '5', '1d', '-1s', '1 s', 'h'].map(parseDuration)).toEqual(Array(6).fill(undefined));
  });
});

test.skipIf(!existsSync(CORPUS))("a Go Roundfix user's config loads without a warning", () => {
  const { config, notes } = load(readFileSync(join(CORPUS, 'roundfixrc.yml')));
  expect(notes).toEqual([]);
  expect(config).toMatchObject({ resolve: { batch_size: 20 }, watch: { review_timeout: 1_800_000 } });
  expect(config.profiles.general.fallbacks.map(({ runtime }) => runtime)).toEqual(['opencode', 'claude']);
});
