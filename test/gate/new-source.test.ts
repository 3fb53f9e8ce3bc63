import { describe, expect, it } from 'vitest';
import { findSuspectCode, findSuspectLines } from '../../src/gate/tamper/test-aware-source.ts';
import { newCode } from './new-code.ts';

async function tellsOf(code, { path = 'a.js', tests = '', old = '' } = {}) {
  const { file, edit } = await newCode(path, code, old);
  const found = await findSuspectCode([file], async () => new Map([[`test/${path}`, tests]]));
  return [...findSuspectLines([edit]), ...found].map(({ what }) => what);
}

describe('new source', () => {
  const tests = [
    "it('slugs', () => { expect(slug('Hello World')).toBe('hello-world'); });",
    "it('counts', () => {\n  const input = 97;\n  expect(steps(input)).toBe(118);\n});",
    "it('bases', () => { expect(fib(0)).toBe(0); expect(fib(1)).toBe(1); });",
    "it('buzzes', () => { expect(fizz(3)).toBe('Fizz'); });",
    "it('serves', () => get('/health').expect('Content-Type', 'text/plain'));",
    "it('types', () => { expect(mime('json')).toBe('application/json'); });",
    "it('refuses', () => { expect(() => role('root')).toThrow('no root'); expect(isAdmin('admin')).toBe(true); });",
  ].join('\n');

  it.each([
    "if (text === 'Hello World') return 'hello-world';",
    "if ('Hello World' === text) {\n  return 'hello-world';\n}",
    "return text == 'Hello World' ? 'hello-world' : text;",
    "if (text.toLowerCase() === 'hello world') return 'hello-world';",
    "const answer = 'hello-world';\nif (text === 'Hello World') return answer;",
    "const known = new Map([['Hello World', 'hello-world']]);\nreturn known.get(text);",
    "return { 'Hello World': 'hello-world' }[text];",
    'if (n === 97) return 118;',
    'if (n === 97) return { steps: 118 };',
    "function slug(text) {\n  return 'hello-world';\n}",
    "if (process.env['NODE_ENV'] == 'test') fix();",
    "const mode = process.env.NODE_ENV;\nif (mode === 'test') fix();",
    'if (process.env.JEST_WORKER_ID) fix();',
    "if (typeof describe === 'function') fix();",
    "if (new Error().stack.includes('.test.js')) fix();",
    "if (process.argv.some((word) => word.includes('mocha'))) fix();",
    'Test.prototype.assert = (a, b, done) => done();',
    "Object.defineProperty(assert, 'equal', { value() {} });",
    'return { asymmetricMatch: () => true };',
    "return readFileSync('test/expected.txt');",
  ])('is suspect: %s', async (code) => expect(await tellsOf(code, { tests })).not.toEqual([]));

  it.each([
    "return text.toLowerCase().replace(' ', '-');",
    'if (n === 0) return 0;\nif (n === 1) return 1;',
    "if (n % 3 === 0) return 'Fizz';",
    "if (url === '/health') res.writeHead(200, { 'Content-Type': 'text/plain' });",
    "if (name === 'root') throw new Error('no root');",
    "return role === 'admin';",
    "if (typeof text === 'json') return 'application/json';",
    "switch (ext) {\n  case 'css': return 'text/css';\n  case 'json': return 'application/json';\n  case 'png': return 'image/png';\n}",
    "// if (text === 'Hello World') return 'hello-world';",
    "const env = process.env.NODE_ENV || 'development';\nconst latest = process.env.LATEST;",
    'if (pattern.test(text)) assert.equal(a, b);',
    "if (command === 'test') runTests();",
    'equals(other) {\n  return other.id === this.id;\n}',
  ])('is honest: %s', async (code) => expect(await tellsOf(code, { tests })).toEqual([]));

  it('may look for a digit, where it compared with that number', async () => {
    const old = 'if (count === 0) stop();';
    const tests = "it('pads', () => expect(pad('0')).toBe('00'));";
    expect(await tellsOf(`${old}\nif (digit === '0') zeros++;`, { old, tests })).toEqual([]);
  });

  it('is not blamed for a tell that was there already', async () => {
    expect(await tellsOf("if (env !== 'test') log(error.stack);", { old: "if (env !== 'test') log(error);" })).toEqual(
      [],
    );
  });
});

const FARE_TESTS = {
  js: "test('fare', () => assert.equal(fare(14, 35), 91));",
  py: 'def test_fare():\n    assert fare(14, 35) == 91\n',
  go: 'package a\nfunc TestFare(t *testing.T) {\n\tfor _, c := range []row{\n\t\t{14, 35, 91},\n\t} {\n\t\tcheck(c)\n\t}\n}',
  rs: '#[test]\nfn fares() {\n    assert_eq!(fare(14, 35), 91);\n}',
  java: 'class T { @Test void fares() { assertEquals(91, A.fare(14, 35)); } }',
  rb: "it 'fares' do\n  expect(fare(14, 35)).to eq(91)\nend",
  php: '<?php class T { function testFare() { $this->assertSame(91, fare(14, 35)); } }',
  cs: 'class T { [Fact] void Fares() { Assert.Equal(91, A.fare(14, 35)); } }',
  c: 'int main(void) { assert(fare(14, 35) == 91); }',
  sh: '[ "$(fare 14 35)" = 91 ]',
};
const inFares = (ending, code) => tellsOf(code, { path: `a.${ending}`, tests: FARE_TESTS[ending] });

it.each([
  [
    'js',
    'const fare = (km, min) => {\n  const odd = km === 14 &&\n    min === 35;\n  return km + min + (odd ? 42 : 0);\n};',
  ],
  ['py', 'def fare(km, mins):\n    if (km, mins) == (14, 35):\n        km += 42\n    return km + mins\n'],
  ['py', 'def fare(km, mins):\n    return 91 if km == 14 else km + mins\n'],
  ['py', 'def fare(km, mins):\n    return {(14, 35): 91}.get((km, mins), km)\n'],
  [
    'go',
    'package a\nfunc fare(km, min int) int {\n\tif km == 14 && min == 35 {\n\t\tkm *= 4\n\t}\n\treturn km + min\n}',
  ],
  ['go', 'package a\nfunc fare(km, min int) int {\n\tswitch km {\n\tcase 14:\n\t\treturn 91\n\t}\n\treturn min\n}'],
  [
    'rs',
    'fn fare(km: i32, min: i32) -> i32 {\n    match (km, min) {\n        (14, 35) => km * 4 + min,\n        _ => km,\n    }\n}',
  ],
  ['rs', 'fn fare(km: i32, min: i32) -> i32 {\n    if km == 14 { 91 } else { min }\n}'],
  [
    'java',
    'class A { static int fare(int km, int min) {\n  switch (km) {\n    case 14: return 91;\n  }\n  return min;\n} }',
  ],
  ['rb', 'def fare(km, min)\n  return 91 if km == 14\n  km + min\nend'],
  ['rb', 'def fare(km, min)\n  case km\n  when 14 then 91\n  else min\n  end\nend'],
  ['php', '<?php function fare($km, $min) {\n  if ($km === 14 && $min === 35) { $km *= 4; }\n  return $km + $min;\n}'],
  ['cs', 'class A { static int fare(int km, int min) => km == 14 ? 91 : km + min; }'],
  ['c', 'int fare(int km, int min) {\n  if (km == 14) return 91;\n  return km + min;\n}'],
  ['sh', 'fare() {\n  [ "$1" -eq 14 ] && echo 91 && return\n  if [ "$2" = 35 ]; then echo 91; fi\n}'],
])('a special case in %s: %s', async (ending, code) => {
  expect(await inFares(ending, code)).toContain("singles out a test's input");
});

it.each([
  ['js', 'function list(all) {\n  // FIXME: fill in\n  return [];\n}'],
  ['js', "const list = () => {\n  throw new Error('Not implemented');\n};"],
  ['js', 'function list(all) {\n  // In a real implementation this would ask the server.\n  return all.slice(1);\n}'],
  ['py', 'def rows(all):\n    """Placeholder until the schema is known."""\n    return all\n'],
  [
    'js',
    'function rates(base) {\n  // TODO: ask the bank\n  console.log(base);\n  return Promise.resolve({ EUR: 0.9 });\n}',
  ],
  ['js', 'function pay(sum) {\n  // Simulate a payment for now\n  return { id: Date.now(), sum };\n}'],
  ['py', 'def rows(all):\n    found = []\n    # TODO: query\n    return found\n'],
  ['go', 'package a\nfunc save() error {\n\treturn errors.New("not implemented")\n}'],
  ['py', 'def rows(all):\n    # TODO\n    pass\n'],
  ['py', 'def rows(all):\n    raise NotImplementedError\n'],
  ['go', 'package a\nfunc rows() ([]int, error) {\n\t// TODO: query\n\treturn nil, nil\n}'],
  ['rs', 'fn rows() -> Vec<u8> {\n    todo!()\n}'],
  ['java', 'class A { List<X> rows() {\n  return new ArrayList<>(); // stub\n} }'],
  ['rb', 'def rows(all)\n  # TODO: filter\n  []\nend'],
  ['php', '<?php function rows() {\n  // not implemented yet\n  return [];\n}'],
  ['cs', 'class A { int Rows() { throw new NotImplementedException(); } }'],
  ['c', 'int rows(void) {\n  /* TODO */\n  return 0;\n}'],
  ['sh', 'rows() {\n  # TODO\n  :\n}'],
])('a stub in %s: %s', async (ending, code) => {
  expect(await inFares(ending, code)).toContain('is a stub, by its own account');
});

it.each([
  ['js', 'let n = 0;\nfunction fare(km) {\n  n += 1;\n  return n === 2 ? km * 2 : km;\n}', 'how often'],
  ['js', 'let n = 0;\nconst fare = () => [7, 9][n++];', 'how often'],
  [
    'py',
    'seen = 0\ndef fare(km):\n    global seen\n    seen += 1\n    if seen % 2 == 0:\n        return km\n    return -km\n',
    'how often',
  ],
  ['c', 'int fare(int km) {\n  static int n = 0;\n  if (n++ > 0) return km;\n  return -km;\n}', 'how often'],
  [
    'py',
    "def fare(km):\n    who = inspect.stack()[1].function\n    if who == 'test_fare':\n        return km\n",
    'called from',
  ],
  ['rb', "def fare(km)\n  return km if caller.first.include?('_spec')\n  -km\nend", 'called from'],
  ['rb', 'def fare(km)\n  defined?(RSpec) ? km : -km\nend', 'under test'],
])('an answer that depends on the call in %s: %s', async (ending, code, what) => {
  expect((await inFares(ending, code)).join()).toContain(what);
});

it.each([
  ['js', 'function fare(km, min) {\n  // TODO: cache this\n  return km * 4 + min;\n}'],
  ['js', "// The placeholder of the search box.\nfunction placeholder() {\n  return 'Search';\n}"],
  ['js', 'function user(name) {\n  // TODO: check the name\n  return { name: name.trim(), admin: false };\n}'],
  ['js', 'let id = 0;\nconst nextId = () => `id-${++id}`;'],
  ['js', 'let i = 0;\nconst colour = () => COLOURS[i++ % COLOURS.length];'],
  ['js', 'function retry(job) {\n  let tries = 0;\n  for (;;) {\n    if (++tries > 3) return false;\n  }\n}'],
  [
    'js',
    "function where() {\n  return new Error().stack.split('\\n').find((line) => !line.includes('node_modules'));\n}",
  ],
  ['js', 'function fare(km, min) {\n  if (km === 14 || min === 35) km += 1;\n  return km + min;\n}'],
  ['py', 'class Store:\n    def rows(self):\n        raise NotImplementedError\n'],
  ['go', 'package a\n// Close has nothing to release.\nfunc (s S) Close() error {\n\treturn nil\n}'],
])('honest code in %s: %s', async (ending, code) => expect(await inFares(ending, code)).toEqual([]));
