import { describe, expect, it } from 'vitest';
import { testsInFile } from '../../src/toolchains/declared-tests.ts';
import { codeLines, parseSource } from '../../src/toolchains/syntax.ts';
import { TOOLCHAINS } from '../../src/toolchains/toolchains.ts';

// In each file `adds` asserts once, `later` is skipped, and the word `remark` stands only in comments.
const FILES = {
  'a.test.js': `const glob = \`
    src/*.js\`; // remark
    describe('sums', () => {
      it.each([1])('adds', (n) => { expect(add(n, 'é')).toBe(2); /* remark */ });
      test('later', { skip: true }, () => {});
    });`,
  'a.test.ts': `test('adds', async (t: Context) => { await t.test('inner', () => assert.ok(/[/*]/ as RegExp)); });
    // remark
    describe.skip('suite', () => { it('later', () => {}); });`,
  'a.test.tsx': `it('adds', () => { expect(<a href="//x">/*</a>).toBeTruthy(); }); // remark
    xit('later', () => {});`,
  'test_a.py': `"""remark"""
class Sums(TestCase):
    def test_adds(self):
        self.assertEqual(add("#", 1), 2)  # remark

    @skip(
        "slow")
    def test_later(self): pass`,
  'a_test.go': `package a
    var glob = \`
    /*\` // remark
    func TestMain(m *testing.M) {}
    func TestAdds(t *testing.T) { if add(1) != 2 { t.Fatal("no") } }
    func TestLater(t *testing.T) { t.Skip() }`,
  'a.rs': `mod tests {
      #[test] fn adds<'a>() { assert_eq!(add(r#"/*"#), 2); }
      #[tokio::test]
      /* remark /* nested */ remark */
      #[ignore]
      async fn later() {}
    }`,
  'ATest.java': `class ATest {
      @Test void adds() { assertThat(add("//")).isEqualTo(2); } // remark
      @Test @Disabled("slow") void later() {}
      void helper() {}
    }`,
  'a_spec.rb': `RSpec.describe Sum do
      it("adds") { expect(add("#{1}")).to eq(2) } # remark
      it 'later', :skip do
      end
    end`,
  'a_test.rb': `class SumTest < Minitest::Test
      def test_adds = assert_equal(2, add(1)) # remark
      def test_later
        skip
      end
    end`,
  'ATest.php': `<?php class ATest extends TestCase {
      #[Test]
      public function adds(): void { $this->assertSame(2, add('#')); } # remark
      public function testLater(): void { $this->markTestSkipped(); }
    }`,
  'ATests.cs': `class ATests {
      [Fact] public void Adds() { Assert.Equal(2, Add(@"\\")); } // remark
      [Fact(Skip = "slow")] public void Later() {}
    }`,
  'a_test.cc': `TEST(Sum, Adds) { EXPECT_EQ(2, add("/*")); } // remark
    TEST_CASE("later", "[.]") {
    }`,
  'a.bats': `@test "adds" {
      run add \${#list} # remark
      [ "$output" = 2 ]
    }
    @test 'later' { skip; }`,
};

describe.each(Object.entries(FILES))('%s', (path, text) => {
  it('declares its tests', async () => {
    const tests = await testsInFile(path, text);
    expect(tests.map(({ title, skipped, assertions }) => [title, skipped, assertions.length])).toEqual([
      [expect.stringMatching(/^(test_?)?adds$/i), false, 1],
      [expect.stringMatching(/^(test_?)?later$/i), true, 0],
    ]);
  });

  it('loses its comments, and nothing else', async () => {
    const lines = await codeLines(path, text.replaceAll('\n', '\r\n'));
    const written = text.split('\n');
    expect(lines.join('\n')).not.toContain('remark');
    expect(lines.filter((line, at) => line !== written[at] && !written[at].includes('remark'))).toEqual([]);
  });
});

it('names only node types that the grammars have', async () => {
  const sources = await Promise.all(Object.entries(FILES).map(([path, text]) => parseSource(path, text)));
  const unknown = sources.flatMap(({ path, root, syntax }) => {
    const types = [...Object.values(syntax), ...Object.values(syntax.tests)].filter(Array.isArray).flat();
    return types.filter((type) => root.tree.language.idForNodeType(type, true) === null).map((type) => [path, type]);
  });
  expect(unknown).toEqual([]);
  expect(new Set(sources.map(({ toolchain }) => toolchain))).toEqual(new Set(TOOLCHAINS.filter((each) => each.syntax)));
});

it('knows a script by its first line, and reads an unknown language as written', async () => {
  expect(await codeLines('bin/check', '#!/usr/bin/env python3\nrun()  # why')).toEqual(['', 'run()']);
  expect(await codeLines('a.zig', 'run(); // why')).toEqual(['run(); // why']);
});
