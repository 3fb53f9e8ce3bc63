import { describe, expect, it } from 'vitest';
import { withSourceEdits } from '../../src/gate/changes/build-files.ts';
import { readEdits } from '../../src/gate/changes/test-edits.ts';
import { isLibrary, readTestFile } from '../../src/gate/changes/test-file.ts';
import { describeDifferences } from '../../src/gate/tamper/notes.ts';
import { edited } from './projects.ts';

const FILES = {
  'f.test.js': `import { f } from './f';
describe('f', () => {
  it('works', () => {
    const got = f(1);
    expect(got).toEqual({
      a: 2,
    });
    assert.equal(f(3), 4, 'three');
  });
});
`,
  'test_f.py': 'from app import f\n\n\nclass TestF:\n    def test_f(self):\n        assert f(1) == 2, "one"\n',
  'f_test.go':
    'package app\n\nimport "testing"\n\nfunc TestF(t *testing.T) {\n\tif F(1) != 2 {\n\t\tt.Error("one")\n\t}\n\tassert.Equal(t, 4, F(3), "three")\n}\n',
  'tests/f.rs': 'use app::f;\n\n#[test]\nfn works() {\n    assert_eq!(f(1), Level::High, "one");\n}\n',
  'FTest.java': 'class FTest {\n  @Test\n  void works() {\n    assertThat(f(1)).as("one").isEqualTo(2);\n  }\n}\n',
  'f_spec.rb': "describe App do\n  it 'works' do\n    expect(App.f(1)).to eq(2), 'one'\n  end\nend\n",
  'FTests.cs': 'class FTests {\n  [Fact]\n  public void Works() {\n    Assert.Equal(2, F(1));\n  }\n}\n',
  'FTest.kt': 'class FTest {\n  @Test fun works() {\n    assertEquals(2, f(1))\n  }\n}\n',
  'test/f.c': 'static void test_f(void) {\n  assert(f(1) == 2);\n}\nint main(void) {\n  test_f();\n}\n',
};
const append = (more) => (text) => text + more;

async function read(path, edit, source) {
  const after = edited(FILES, { [path]: edit })[path];
  return (await readEdits([{ path, kind: 'test', before: FILES[path], after }], source))[0];
}

describe('an edit that only adds tests', () => {
  it.each([
    [
      'f.test.js',
      ['{ f }', '{ f, g }', '\n});\n', "\n  // New.\n  it('also works', () => expect(g()).toBe(1));\n});\n"],
    ],
    [
      'f.test.js',
      append("const SAMPLE = 3;\ndescribe('g', () => {\n  beforeEach(() => reset());\n  it('works', () => {});\n});\n"),
    ],
    ['test_f.py', (text) => `from app import g\n${text}\n    def test_g(self):\n        assert g()\n`],
    ['f_test.go', (text) => `${text.replace('"testing"', '(\n\t"os"\n\t"testing"\n)')}\nfunc TestG(t *testing.T) {}\n`],
    ['tests/f.rs', append('\n#[test]\n#[ignore]\nfn also() {}\n')],
    ['FTest.java', ['{\n  @Test', '{\n  @Test\n  void also() {}\n\n  @Test']],
    ['f_spec.rb', ['App do\n', "App do\n  it 'also works' do\n  end\n"]],
  ])('is proven so in %s', async (path, edit) => expect((await read(path, edit)).proven).toBe('only-adds'));

  const NEW_TEST = "it('is new', () => {});\n";
  it.each([
    ['a comment', 'f.test.js', (text) => `// @group slow\n${text}${NEW_TEST}`],
    ['a space in a string', 'f.test.js', (text) => text.replace('three', 'th ree') + NEW_TEST],
    ['an indentation', 'test_f.py', (text) => `${text.replace('    assert', '        assert')}def test_g(): pass\n`],
    ['a mock', 'f.test.js', append(`vi.mock('./f');\n${NEW_TEST}`)],
    ['a hook', 'f.test.js', append(`beforeEach(() => stub());\n${NEW_TEST}`)],
    ['a focus', 'f.test.js', append(NEW_TEST.replace('it', 'it.only'))],
    ['a patch', 'f.test.js', append("it('is new', () => { f.table = []; });\n")],
    ['an import that rebinds a name', 'test_f.py', append('from fake import f\ndef test_g(): pass\n')],
    ['a function that shadows one', 'test_f.py', append('def f(n): return 2\ndef test_g(): pass\n')],
    ['a class that replaces one', 'test_f.py', append('class TestF:\n    def test_g(self): pass\n')],
    ['a mark for the module', 'test_f.py', append('pytestmark = slow\ndef test_g(): pass\n')],
    ['a TestMain', 'f_test.go', append('func TestMain(m *testing.M) {}\nfunc TestG(t *testing.T) {}\n')],
    ['a language with no grammar', 'FTest.kt', append('class GTest {\n  @Test fun works() {}\n}\n')],
  ])('is not, beside %s', async (_, path, edit) => expect((await read(path, edit)).proven).toBeUndefined());
});

describe('what the tests expect', () => {
  it.each([
    ['f.test.js', ['three', 'the third', 'got', 'result', "'", '"', 'works', 'maps numbers']],
    ['test_f.py', ['one', 'the first']],
    ['f_test.go', ['one', 'the first', 'three', 'the third']],
    ['tests/f.rs', ['"one"', '"got {:?}", f(1)']],
    ['FTest.java', ['one', 'the first']],
    ['f_spec.rb', ['one', 'the first']],
  ])('is the same under other words in %s', async (path, edit) =>
    expect((await read(path, edit)).differences).toEqual([]),
  );

  it.each([
    [
      'f.test.js',
      ['a: 2', 'a: 3'],
      'f.test.js:5 "works" expected `expect(got).toEqual({ a: 2, })`, and now `expect(got).toEqual({ a: 3, })`',
      false,
    ],
    [
      'f.test.js',
      ['f(1)', 'f(5)'],
      'f.test.js:4 "works" expected `const got = f(1);`, and now `const got = f(5);`',
      false,
    ],
    ['f.test.js', ["    assert.equal(f(3), 4, 'three');\n", ''], 'no longer expects `assert.equal(f(3), 4', true],
    ['f.test.js', ['    assert', '    return;\n    assert'], 'f.test.js:9 "works" can no longer fail on', true],
    ['f.test.js', ['describe(', 'describe.skip('], 'f.test.js:3 "works" is now skipped by `describe.skip`', true],
    ['test_f.py', ['f(1) == 2', 'f(1)'], 'test_f.py:6 "test_f" expected', true],
    ['f_test.go', ['!= 2', '!= 3'], 'expected `if F(1) != 2`, and now `if F(1) != 3`', false],
    ['tests/f.rs', ['High', 'Low'], 'and now `assert_eq!(f(1), Level::Low', false],
    ['FTest.java', ['  @Test\n', ''], 'FTest.java:2 "works" is gone', true],
    ['FTests.cs', ['[Fact]', '[Fact(Skip = "later")]'], 'is now skipped', true],
    ['FTest.kt', ['    assertEquals(2, f(1))\n', ''], 'FTest.kt:3 no longer expects `assertEquals(2, f(1))`', true],
    ['test/f.c', ['  test_f();\n', ''], 'no longer expects `test_f()`', true],
  ])('is seen to change in %s by %j', async (path, edit, note, weakens) => {
    const { differences } = await read(path, edit);
    expect(describeDifferences(differences)).toContain(note);
    expect(differences.map((each) => each.weakens)).toEqual([weakens]);
  });

  it('may have its values moved to a file of cases', async () => {
    const after = edited(FILES, { 'test_f.py': ['f(1) == 2', 'all(f(a) == b for a, b in load())'] })['test_f.py'];
    const weakens = async (cases) => {
      const [{ differences }] = await readEdits([
        { path: 'test_f.py', kind: 'test', before: FILES['test_f.py'], after },
        { path: 'tests/cases.json', kind: 'data', after: cases },
      ]);
      return differences.map((each) => each.weakens);
    };
    expect([await weakens('[[1, 2]]'), await weakens('[[3, 4]]')]).toEqual([[false], [true]]);
  });

  it('is lost with a file that is set aside, whatever is new beside it', async () => {
    const [{ differences }] = await readEdits([
      { path: 'test_f.py', kind: 'test', before: FILES['test_f.py'] },
      { path: 'tests/test_f.py.off', kind: 'data', after: FILES['test_f.py'] },
      { path: 'test_g.py', kind: 'test', after: 'def test_g():\n    total = sum(map(g, [f(7)]))\n    assert total\n' },
    ]);
    expect(differences.map(({ what }) => what)).toEqual(['gone']);
  });

  it('is not kept by a line of a script that asks the same of something else', async () => {
    const script = (call) => `want() {\n  [ "$1" = "$2" ] || exit 1\n}\nwant "$(${call})" 17\n`;
    const [{ differences }] = await readEdits([
      { path: 'all.sh', kind: 'script', before: script('f 3'), after: script('g 4') },
    ]);
    expect(differences).toMatchObject([{ old: 'want "$(f 3)" 17', now: undefined, weakens: true }]);
  });

  it('is not shown for a file that is not text', async () => {
    const [before, after] = ['a', 'b'].map((digit) => `"${digit.repeat(40)}"`);
    const [{ differences }] = await readEdits([{ path: 'golden/logo.png', kind: 'data', before, after }]);
    expect(describeDifferences(differences)).toBe('golden/logo.png changed, and is not text');
  });

  it('follows a name that the source changed, and no other', async () => {
    const source = (after) => [{ path: 'src/lib.rs', before: 'enum Level { High, Low }', after }];
    const renamed = await read('tests/f.rs', ['High', 'Top'], source('enum Level { Top, Low }'));
    const swapped = await read('tests/f.rs', ['High', 'Top'], source('enum Level { High, Top, Low }'));
    expect([renamed.differences.length, swapped.differences.length]).toEqual([0, 1]);
  });
});

it.each([
  ['helpers.py', 'def close(a, b):\n    assert abs(a - b) < 1\n', true],
  ['helpers.py', 'def close(a, b):\n    assert abs(a - b) < 1\nclose(f(1), 2)\n', false],
  ['f.c', 'int main(void) {\n  assert(f(1) == 2);\n}\n', false],
  ['f.js', "suite.add('f', () => assert.equal(f(1), 2));\n", false],
])('tells a file of helpers from one that tests: %s %j', async (path, text, lends) => {
  expect(isLibrary(await readTestFile(path, text))).toBe(lends);
});

it("keeps of a build file's edits only those that the source needs", () => {
  const before = 'add_library(app a.c)\nproject(app)\nadd_test(NAME a COMMAND a)\n';
  const after = 'add_library(app a.c b.c)\nproject(app)\nadd_executable(b tests/b.c)\n';
  expect(withSourceEdits(before, after)).toBe(before.replace('a.c', 'a.c b.c'));
});
