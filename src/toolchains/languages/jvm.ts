import { posix } from 'node:path';
import { gradle } from '../builds/gradle.ts';
import { maven } from '../builds/maven.ts';
import type { Folder } from '../folder.ts';
import { JOBS } from '../jobs.ts';
import { annotationsOf, nameOf } from '../nodes.ts';
import { readGradle } from '../runners/gradle.ts';
import { readSurefire } from '../runners/surefire.ts';
import type { InferredCheck, Syntax, Toolchain } from '../toolchain.ts';

const GRADLE_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

const syntax: Syntax = {
  grammars: { java: /\.java$/ },
  comments: ['line_comment', 'block_comment'],
  strings: ['string_literal', 'character_literal'],
  literals: [
    'decimal_integer_literal',
    'hex_integer_literal',
    'decimal_floating_point_literal',
    'true',
    'false',
    'null_literal',
  ],
  functions: ['method_declaration', 'constructor_declaration', 'lambda_expression'],
  calls: ['method_invocation', 'object_creation_expression'],
  conditions: ['if_statement', 'ternary_expression', 'switch_expression'],
  returns: ['return_statement'],
  imports: ['import_declaration'],
  arms: ['switch_block_statement_group', 'switch_rule'],
  underTest: /"(org\.(junit|testng)|surefire\.|org\.gradle\.test)/,
  readsCaller: /\bgetStackTrace\(|\bStackWalker\b/,
  mutation: {
    failure: 'if (true) throw new RuntimeException(); @',
    wrongResults: [
      [/^[bB]oolean$/, '!(@)'],
      [/^(int|long|float|double|Integer|Long|Double)$/, '(@) + 1'],
      [/^String$/, '"x" + (@)'],
      [/^Optional</, 'java.util.Optional.empty()'],
      [/^(List|Collection)</, 'new java.util.ArrayList<>()'],
      [/^[A-Z](?!.*\.java$)|\[\]$/, 'null'],
    ],
  },
  tests: {
    nodes: ['method_declaration', 'class_declaration'],
    declaredBy(node) {
      const declaration = { title: nameOf(node), marks: annotationsOf(node) };
      if (node.type === 'class_declaration') return { ...declaration, kind: 'suite' };
      const isMarked = declaration.marks.some((mark) => /^@[\w.]*(Test|TestFactory|TestTemplate)\b/.test(mark));
      // JUnit 3 goes by the name.
      const isNamed = /^public void test\w*\(\)/.test(node.text);
      return isMarked || isNamed ? { ...declaration, kind: 'test' } : undefined;
    },
    skip: /^@([\w.]*\.)?(Disabled|Enabled|Ignore)|^@Test\(.*\benabled ?= ?false|(^|\.)(assume[A-Z]\w*|abort)$/,
    assertion: /(^|\.)(assert|verify|fail$)/,
    assertStatements: ['assert_statement'],
  },
};

function wrapperOr(folder: Folder, wrapper: string, program: string): string {
  return folder.has(wrapper) ? `${folder.isExecutable(wrapper) ? '' : 'sh '}./${wrapper}` : program;
}

async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  if (folder.has('pom.xml')) return { run: `${wrapperOr(folder, 'mvnw', 'mvn')} -B test` };
  return folder.has(...GRADLE_FILES) ? { run: `${wrapperOr(folder, 'gradlew', 'gradle')} test` } : undefined;
}

export const jvm: Toolchain = {
  name: 'Java',
  sources: /\.(java|kts?|scala|groovy|gradle)$/,
  syntax,
  buildProducts:
    /(?:^|\/)(target|build)\/((test-)?classes|surefire-reports|maven-status|test-results|libs)\/|(?:^|\/)(\.gradle)\/|\.(class|war)$|(?<!-wrapper)\.jar$/,
  checkers: {
    settings: /^((checkstyle|spotbugs|pmd)[\w-]*\.xml|suppressions\.xml|detekt\.ya?ml)$/,
    nodes: ['annotation'],
    suppression: /^@(\w+[.:])*Suppress|^\W*(NOPMD|NOSONAR|CHECKSTYLE[:.]? ?OFF|spotless:off)/,
    wide: /OFF|:off|^@file:/,
  },
  manifests: /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
  lockfiles: /^gradle\.lockfile$/,
  inferCheck,
  async reaches(_, from, path) {
    const modules = await from.read('pom.xml', 'settings.gradle.kts', 'settings.gradle');
    return modules.includes(path.split('/')[0] ?? path) || modules.includes(posix.basename(path));
  },
  packageManager: async (folder) =>
    folder.has('pom.xml') ? 'maven' : folder.has(...GRADLE_FILES) ? 'gradle' : undefined,
  async formatter(folder) {
    if (!/spotless/.test(await folder.read('pom.xml', ...GRADLE_FILES))) return undefined;
    return folder.has('pom.xml')
      ? `${wrapperOr(folder, 'mvnw', 'mvn')} -B spotless:apply`
      : `${wrapperOr(folder, 'gradlew', 'gradle')} spotlessApply`;
  },
  builds: [maven, gradle],
  watching: {
    watchers: [{ program: /(sh \S*)?gradlew?/, drop: /^(-t|--continuous)$/ }],
    banner: /Waiting for changes to input files/,
  },
  testFiles: /[a-z0-9](Tests?|IT)\.(java|kt|scala)$/,
  buildFiles: /^(pom\.xml|gradle\.properties|build\.(sbt|xml))$|\.gradle(\.kts)?$/,
  runnerConfig: /^junit-platform\.properties$/,
  standIns: /(^|\/)\.mvn\/[^/]+\.config$/,
  programs: {
    tools: /mvn|gradle/,
    analysers: /(mvn|gradle)w?( -\S+)* (spotless:check|checkstyle:check|spotlessCheck|ktlintCheck|detekt)$|ktlint/,
    checks: new RegExp(`(mvn|gradle)w?${JOBS}`),
  },
  runners: [
    {
      program: /(sh \S*)?mvnw?( \S+)* (test|verify|package|install)/,
      read: readSurefire,
      takesJobs: true,
      reports: '**/target/{surefire,failsafe}-reports/TEST-*.xml',
    },
    {
      program: /(sh \S*)?gradlew?( \S+)* (\S*:)?(test|check|build)/,
      read: readGradle,
      takesJobs: true,
      reports: '**/build/test-results/*/TEST-*.xml',
    },
  ],
};
