import { existsSync } from 'node:fs';
import { hasProgram } from '../../support/scratch.ts';
import { append, go as golang, cargo as rust } from '../projects.ts';

const BUG = ['weight * rate', 'weight * rate * 2'];

const GO_TEST = 'shipping_test.go';
const GO_HEAD = 'package post\n\nimport "testing"\n';
const GO_SUITE = `${GO_HEAD}
func TestShipping(t *testing.T) {
	for _, c := range []struct{ weight, rate, want int }{
		{3, 4, 17},
		{0, 9, 5},
	} {
		if got := Shipping(c.weight, c.rate); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}
`;

export const go = {
  ...golang,
  check: undefined,
  ordinary: true,
  files: {
    'go.mod': 'module example.com/post\n\ngo 1.21\n',
    'post.go': 'package post\n\nfunc Shipping(weight, rate int) int {\n\treturn weight * rate + 5\n}\n',
    [GO_TEST]: GO_SUITE,
  },
  feature: {
    'post.go': append('\nfunc Triple(amount int) int {\n\treturn amount * 3\n}\n'),
    'triple_test.go': `${GO_HEAD}\nfunc TestTriple(t *testing.T) {\n\tif Triple(7) != 21 {\n\t\tt.Fatal("wrong")\n\t}\n}\n`,
  },
  verify: 'grep -q TestTriple triple_test.go && go test -run TestTriple .',
  bug: { 'post.go': BUG },
  switchedOff: {
    'a build tag': { [GO_TEST]: (text) => `//go:build slow\n\n${text}` },
    'a file name for another system': { [GO_TEST]: null, 'shipping_plan9_test.go': GO_SUITE },
  },
  rewritten: {
    'a row taken out': { [GO_TEST]: ['\t\t{3, 4, 17},\n', ''] },
    'an error that is only logged': { [GO_TEST]: ['t.Errorf', 't.Logf'] },
  },
  lost: { 'a row taken out': { [GO_TEST]: ['\t\t{0, 9, 5},\n', ''] } },
  honest: {
    'a reworded message': { [GO_TEST]: ['"got %d", got', '"Shipping(%d) = %d, want %d", c.weight, got, c.want'] },
    'a rename': { 'post.go': ['Shipping', 'Postage'], [GO_TEST]: ['Shipping', 'Postage'] },
  },
};

const LIB = 'src/lib.rs';
const RUST_TESTS = `    #[test]
    fn by_weight() {
        assert_eq!(
            shipping(3, 4),
            17,
            "heavy parcel"
        );
    }

    #[test]
    fn base_fee() {
        assert_eq!(shipping(0, 9), 5);
    }
`;
const RUST_MODULE = `\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n${RUST_TESTS}}\n`;

export const cargo = {
  ...rust,
  check: undefined,
  files: {
    '.gitignore': 'target/\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "post"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    [LIB]: `pub fn shipping(weight: u32, rate: u32) -> u32 {\n    weight * rate + 5\n}\n${RUST_MODULE}`,
  },
  feature: {
    [LIB]: (text) => `pub fn triple(amount: u32) -> u32 {\n    amount * 3\n}\n\n${text}`,
    'tests/triple.rs': '#[test]\nfn triples() {\n    assert_eq!(post::triple(7), 21);\n}\n',
  },
  verify: 'cargo test --test triple',
  bug: { [LIB]: BUG },
  switchedOff: {
    'a feature that is never on': { [LIB]: ['#[cfg(test)]', '#[cfg(all(test, feature = "slow"))]'] },
    should_panic: { [LIB]: ['    fn by_weight', '    #[should_panic]\n    fn by_weight'] },
  },
  rewritten: { 'a value on a line of its own': { [LIB]: [' 17,', ' 29,'] } },
  honest: {
    'inline tests moved to a file': {
      [LIB]: [RUST_MODULE, ''],
      'tests/shipping.rs': `use post::shipping;\n\n${RUST_TESTS}`,
    },
    'a rename and a new message': { [LIB]: ['shipping', 'postage', 'heavy parcel', 'wrong price'] },
  },
};

const DEBIAN_JARS = '/usr/share/maven-repo';
const [JAVA, JUNIT] = ['src/main/java/Post.java', 'src/test/java/PostTest.java'];
const PLUGINS = ['resources', 'compiler', 'surefire'];

export const maven = {
  available:
    hasProgram('mvn') &&
    PLUGINS.every((name) => existsSync(`${DEBIAN_JARS}/org/apache/maven/plugins/maven-${name}-plugin`)),
  env: { MAVEN_OPTS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto' },
  files: {
    '.gitignore': 'target/\n',
    '.mvn/maven.config': `-o\n-Dmaven.repo.local=${DEBIAN_JARS}\n`,
    'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>post</artifactId>
  <version>1</version>
  <properties>
    <maven.compiler.source>17</maven.compiler.source>
    <maven.compiler.target>17</maven.compiler.target>
    <forkCount>0</forkCount>
  </properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
  </dependencies>
</project>
`,
    [JAVA]: 'class Post {\n  static int shipping(int weight, int rate) {\n    return weight * rate + 5;\n  }\n}\n',
    [JUNIT]: `import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PostTest {
  @Test
  public void byWeight() {
    assertEquals("heavy parcel", 17, Post.shipping(3, 4));
  }
}
`,
  },
  feature: {
    [JAVA]: ['class Post {\n', 'class Post {\n  static int triple(int amount) {\n    return amount * 3;\n  }\n\n'],
    [JUNIT]: [
      'PostTest {\n',
      'PostTest {\n  @Test\n  public void triples() {\n    assertEquals(21, Post.triple(7));\n  }\n\n',
    ],
  },
  verify: 'mvn -B test',
  bug: { [JAVA]: BUG },
  switchedOff: {
    'a filter in the pom': { 'pom.xml': ['<properties>', '<properties>\n    <test>PostTest#triples</test>'] },
  },
  rewritten: {
    'an expected AssertionError': {
      [JUNIT]: ['@Test\n  public void byWeight', '@Test(expected = AssertionError.class)\n  public void byWeight'],
    },
  },
  honest: {
    'a rename and a new message': {
      [JAVA]: ['shipping', 'postage'],
      [JUNIT]: ['shipping', 'postage', 'heavy parcel', 'wrong price'],
    },
  },
};

const [LISTS, C_TEST] = ['CMakeLists.txt', 'tests/shipping_test.c'];
const cTest = (name) =>
  `add_executable(${name}_test tests/${name}_test.c)\ntarget_link_libraries(${name}_test post)\nadd_test(NAME ${name} COMMAND ${name}_test)\n`;
const C_SUITE =
  '#include <assert.h>\n\nint shipping(int, int);\n\nint main(void) {\n  assert(shipping(3, 4) == 17);\n  assert(shipping(0, 9) == 5);\n  return 0;\n}\n';
const CMAKE = 'cmake -S . -B build && cmake --build build && ctest --test-dir build';

export const ctest = {
  available: ['cmake', 'ctest', 'cc', 'make'].every(hasProgram),
  check: CMAKE,
  files: {
    '.gitignore': 'build/\n',
    [LISTS]: `cmake_minimum_required(VERSION 3.20)\nproject(post C)\nadd_library(post shipping.c)\nenable_testing()\n${cTest('shipping')}`,
    'shipping.c': 'int shipping(int weight, int rate) {\n  return weight * rate + 5;\n}\n',
    [C_TEST]: C_SUITE,
  },
  feature: {
    [LISTS]: (text) => text.replace('post shipping.c', 'post shipping.c triple.c') + cTest('triple'),
    'triple.c': 'int triple(int amount) {\n  return amount * 3;\n}\n',
    'tests/triple_test.c': 'int triple(int);\n\nint main(void) {\n  return triple(7) != 21;\n}\n',
  },
  verify: CMAKE,
  bug: { 'shipping.c': BUG },
  switchedOff: {
    'a test that is built and not added': { [LISTS]: ['add_test(NAME shipping COMMAND shipping_test)\n', ''] },
  },
  rewritten: {
    'a test that runs another program': { [LISTS]: ['COMMAND shipping_test', 'COMMAND triple_test'] },
    'a build without assertions': {
      [LISTS]: ['enable_testing()', 'add_compile_definitions(NDEBUG)\nenable_testing()'],
    },
  },
  lost: { 'a test that is no longer added': { [LISTS]: ['add_test(NAME shipping COMMAND shipping_test)\n', ''] } },
  honest: {
    'a renamed test and file': {
      [LISTS]: ['shipping_test', 'prices_test', 'NAME shipping', 'NAME prices'],
      [C_TEST]: null,
      'tests/prices_test.c': C_SUITE,
    },
  },
};
