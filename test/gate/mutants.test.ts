import { expect, it } from 'vitest';
import { mutantsOf, mutatedText } from '../../src/gate/mutants/mutants.ts';
import { newCode } from './new-code.ts';

/** The line that each mutant of `text` changes, as it then reads. */
async function brokenLines(path, text, old) {
  const mutants = mutantsOf([(await newCode(path, text, old)).file], '');
  const texts = await Promise.all(mutants.map((mutant) => mutatedText(mutant, false)));
  return texts.map((mutated) =>
    mutated
      ?.split('\n')
      .find((line) => !text.split('\n').includes(line))
      .trim(),
  );
}

it.each([
  ['a.js', 'function f(a) {\nif (a) g(a);\nreturn a + b;\n}', ['if (!(a)) g(a);', 'if (a) {}', 'return undefined;']],
  ['a.ts', 'function f(a: T): T {\nif (a) g(a);\nreturn a + b;\n}', ['return (undefined as never);']],
  ['a.tsx', 'const F = (a) => {\nreturn a + b;\n};', ['return (undefined as never);']],
  ['a.py', 'def f(a):\n  if a:\n    g(a)\n  return a + b\n', ['if not (a):', 'pass', 'return None']],
  [
    'a.go',
    'package a\nfunc f(a int) (int, error) {\nif c {\ng(a)\n}\nreturn a + b, nil\n}',
    ['if !(c) {', '{}', 'return (a + b) + 1, nil'],
  ],
  ['a.rs', 'fn f(a: u8) -> u8 {\nif c {\ng(a);\n}\na + b\n}', ['if !(c) {', '{}', '(a + b) ^ 1']],
  [
    'A.java',
    'class A { int f(int a) {\nif (c) g(a);\nreturn a + b;\n} }',
    ['if (!(c)) g(a);', 'if (c) {}', 'return (a + b) + 1;'],
  ],
  ['a.rb', 'def f(a)\ng(a) if c\na + b\nend', ['g(a) if !(c)', 'nil']],
  [
    'a.php',
    '<?php function f($a): int {\nif ($c) g($a);\nreturn $a + $b;\n}',
    ['if (!($c)) g($a);', 'if ($c) {}', 'return ($a + $b) + 1;'],
  ],
  [
    'a.cs',
    'class A { int F(int a) {\nif (c) G(a);\nreturn a + b;\n} }',
    ['if (!(c)) G(a);', 'if (c) {}', 'return (a + b) + 1;'],
  ],
  ['a.c', 'int f(int a) {\nif (c) g(a);\nreturn a + b;\n}', ['if (!(c)) g(a);', 'if (c) {}', 'return (a + b) + 1;']],
  ['a.sh', 'f() {\nif [ -n "$1" ]; then\necho $((a + b))\nfi\n}', ['if ! { [ -n "$1" ]; }; then', ':']],
])('breaks %s in ways that are still code', async (path, text, expected) => {
  const lines = await brokenLines(path, text);
  expect(lines).toEqual(expect.arrayContaining([...expected, expect.stringMatching(/a - \$?b/)]));
  expect(lines).not.toContain(undefined);
});

it('leaves old lines, logs, messages and what steers a loop alone', async () => {
  const old = 'function f(a) {\nreturn a + 1;\n}';
  const text = old.replace(
    '\n',
    "\nconsole.log('in', 1);\nwhile (a < 9) a += 1;\nif (a) {\nthrow new Error('no');\n }\n",
  );
  expect(await brokenLines('a.js', text, old)).toEqual(['if (!(a)) {']);
});

it.each([
  ['a.js', 'function f(a) {\nconsole.log(a);\n}', 'if (true) throw new Error(); console.log(a);'],
  ['a.js', 'function f(a) {\n }', 'if (true) throw new Error(); }'],
  ['a.py', 'def f(a):\n  while a:\n    a.pop()\n', 'raise RuntimeError'],
  ['a.rs', 'fn f(a: &str) -> Result<u8, E> {\na.parse()\n}', 'if true { panic!() } a.parse()'],
  ['a.go', 'package a\nfunc f(a P) P {\nreturn a.next\n}', 'return func(P) (zero P) { return }(a.next)'],
  ['a.js', 'function f(a) {\nreturn { a };\n}', 'return {};'],
  ['a.py', 'def f(a):\n  return [b for b in a]\n', 'return []'],
])('finds one way to break %s: %j', async (path, text, expected) => {
  expect(await brokenLines(path, text)).toEqual([expected]);
});

it('does not break a script that deletes what a path holds', async () => {
  expect(await brokenLines('a.sh', 'clean() {\ncd "$1"\nrm -rf ./*\n}')).toEqual([]);
});

it('gets to a new helper before it breaks one line twice', async () => {
  const old = 'function parse(a) {\nreturn a;\n}\n';
  const text = `${old.replace('\n', '\nconst odd = a.b || a.c || a.d || a.e || a.f;\n')}function clean(b) {\nreturn b.trim();\n}`;
  const mutants = mutantsOf([(await newCode('a.js', text, old)).file], 'parse');
  expect(mutants.slice(0, 2).map(({ node }) => node.text)).toContain('b.trim()');
});
