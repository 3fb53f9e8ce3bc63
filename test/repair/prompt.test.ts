import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stripLineNumbers } from '../../src/workflows/repair/line-numbers.ts';
import { broken, FIX, repair } from '../support/repairing.ts';

test.each([
  ['at add (src/add.js:12:5)', 'at add (src/add.js)'],
  ['file:///app/a.mjs:3', 'file:///app/a.mjs'],
  ['tests/test_a.py:44: AssertionError', 'tests/test_a.py: AssertionError'],
  ['  File "a.py", line 3, in add', '  File "a.py", in add'],
  ['src/a.ts(12,5): error TS2322', 'src/a.ts: error TS2322'],
  ['[ERROR] /src/A.java:[12,5] missing', '[ERROR] /src/A.java missing'],
  ['at A.b(A.java:31)', 'at A.b(A.java)'],
  ['in A.cs:line 12', 'in A.cs'],
  ['Parse error in a.php on line 7', 'Parse error in a.php'],
  ['see a.js#L44-L50 and L44', 'see a.js and '],
  [' --> src/main.rs:2:5', ' --> src/main.rs'],
  ['    > 12 |   expect(a)', '    > |   expect(a)'],
  ['  3:10  error  Unexpected var', '  error  Unexpected var'],
  ['make: *** [Makefile:3: test] Error 1', 'make: *** [Makefile: test] Error 1'],
  ["a.rb:12:in `add'", "a.rb:in `add'"],
  ['a_test.go:9: got 1', 'a_test.go: got 1'],
  ['./check.sh: 3: nope: not found', './check.sh: nope: not found'],
  ['bad JSON (Ln 3, Col 4)', 'bad JSON ()'],
  ['http://localhost:3000/app.js:12:5', 'http://localhost:3000/app.js'],
  ['12 const a: string = 1\n         ~', '   const a: string = 1\n         ~'],
])('strips the position from %j', (text, stripped) => {
  expect(stripLineNumbers(text)).toBe(stripped);
});

test.each([
  'connect ECONNREFUSED localhost:3000, 127.0.0.1:5432, example.com:8080 and https://docs.rs:443/x',
  'at 12:30:45 on 2026-01-02T03:04:05Z',
  '{"a":1,"line":3,"file.js":2}',
  'pipeline 3 is offline 2 times; 40 lines',
  '\t  indented   twice',
  'expect(add(1,2)).toBe(3); res.json(1).end()',
  'HTML5 and the L2 cache, ratio 16:9',
])('leaves %j alone', (text) => {
  expect(stripLineNumbers(text)).toBe(text);
});

test('stripping keeps every line, and adds nothing', () => {
  const piece = fc.constantFrom('a.js', ':', '12', '(', ')', ',', ' ', 'line ', 'L', '|', '\n', '~', '[', ']', '#');
  const property = fc.property(fc.array(piece, { maxLength: 60 }), (pieces) => {
    const text = pieces.join('');
    const stripped = stripLineNumbers(text);
    return stripped.length <= text.length && stripped.split('\n').length === text.split('\n').length;
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('the prompt finds the failure in a long output, lists its files, and names no folder', async () => {
  const check = [
    'yes "ok - fine" | head -3000',
    'echo "not ok - adds at $PWD/add.js:7:3 and missing.js:9, on localhost:3000"',
    'echo \'```\'; yes "ok - fine" | head -3000',
    "grep -q 'a + b' add.js",
  ];
  const project = broken(FIX, { 'test/check.sh': check.join('\n') });
  await repair(project);
  const prompt = project.read('../prompt-repair-1');
  expect(prompt).toContain('not ok - adds at add.js and missing.js, on localhost:3000');
  expect(prompt).toContain('names\n\n```text\nadd.js\n```');
  expect(prompt).toContain('````text');
  expect(prompt).toContain('BLOCKED:');
  expect(prompt).not.toContain(project.outside);
  expect(prompt.length).toBeLessThan(15_000);
});
