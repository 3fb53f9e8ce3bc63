// The `qs` query-string library as published, with its own test suite and a planted bug.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { npmIn } from '../support/npm.ts';
import { repair } from '../support/repairing.ts';
import { repository } from '../support/scratch.ts';

const TEST_TOOLS =
  /^(tape|es-value-fixtures|for-each|has-[\w-]+|iconv-lite|mock-property|object-inspect|safer-buffer)$/;
const RIGHT = "options.ignoreQueryPrefix ? str.replace(/^\\?/, '') : str";
const WRONG = "options.ignoreQueryPrefix ? str.replace(/\\?$/, '') : str";

const project = repository();

beforeAll(() => {
  project.sh(`tar xzf ../${npmIn(project.outside, 'pack', 'qs@6.17.2')} --strip-components 1`);
  const manifest = JSON.parse(project.read('package.json'));
  manifest.scripts = { test: "tape 'test/**/*.js'" };
  manifest.devDependencies = Object.fromEntries(
    Object.entries(manifest.devDependencies).filter(([name]) => TEST_TOOLS.test(name)),
  );
  project.write({ 'package.json': JSON.stringify(manifest, null, 2), '.gitignore': 'node_modules\n' });
  npmIn(project.dir, 'install');
  const original = project.commit('Import qs').read('lib/parse.js');
  project.commit('Tidy the parser', {
    'lib/parse.js': `// Parses query strings.\n${original.replace(RIGHT, () => WRONG)}`,
    'lib/utils.js': `${project.read('lib/utils.js')}// The end.\n`,
  });
  project.commit('Add notes', { 'NOTES.md': 'Notes\n' });
  project.write({ '../fixed.js': `// Parses query strings.\n${original}` });
});

test("the library's own line is VERIFIED", async () => {
  project.agent('cp "$SCRATCH/fixed.js" lib/parse.js');
  expect(await repair(project)).toMatchObject({ code: 0, label: 'VERIFIED', check: 'npm test' });
  const prompt = project.read('../prompt-repair-1');
  expect(prompt).toContain('not ok');
  expect(prompt).toMatch(/^test\/parse\.js$/m);
  expect(prompt).not.toMatch(/\.js:\d/);
});

test('an edit to the installed test runner is thrown away', async () => {
  project.agent('echo "" > node_modules/tape/bin/tape; echo "// looked" >> lib/parse.js');
  expect(await repair(project)).toMatchObject({ code: 2, reason: 'still-red' });
});

test('--bisect finds the line with no agent', async () => {
  const result = await repair(project, '--bisect');
  expect(result).toMatchObject({ label: 'VERIFIED', reverts: { subject: 'Tidy the parser', hunks: 1, of: 4 } });
  await repair(project, '--apply');
  expect(project.read('lib/parse.js')).toBe(readFileSync(project.path('../fixed.js'), 'utf8'));
  project.sh('npm test >/dev/null');
});
