import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { maven } from '../gate/stacks/compiled.ts';
import { fingerprint, repair } from '../support/repairing.ts';
import { cargoFolder } from '../support/runners.ts';
import { hasProgram, PACKAGE, repository } from '../support/scratch.ts';

const pom = (name, body) =>
  `<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>${name}</artifactId><version>1</version>
  <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>${body}</project>`;
const crate = (name, more = '') => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const tsconfig = (references) =>
  JSON.stringify({
    compilerOptions: { composite: true, outDir: 'dist', rootDir: 'src', types: [] },
    include: ['src'],
    references,
  });

/**
 * Each project has a part that never changes, and a `source` that holds the word `wrong`. Its check builds, and passes
 * if what was built says `right`. `cold` is what the build prints when it builds the part that never changes.
 */
const PROJECTS = {
  Cargo: {
    available: cargoFolder !== undefined,
    path: cargoFolder,
    source: 'src/main.rs',
    files: {
      'Cargo.toml': crate('app', '[dependencies]\nbase = { path = "base" }\n'),
      'base/Cargo.toml': crate('base'),
      'base/src/lib.rs': '',
      'src/main.rs': 'fn main() { println!("wrong"); }\n',
    },
    build: 'cargo build --offline',
    run: 'target/debug/app',
    cold: /Compiling base/g,
  },
  CMake: {
    available: hasProgram('cmake'),
    source: 'main.c',
    files: {
      'CMakeLists.txt': 'cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app main.c base.c)\n',
      'base.c': 'int base;\n',
      'main.c': '#include <stdio.h>\nint main(void) { puts("wrong"); }\n',
    },
    // The user's own folder, whose cache names their checkout.
    prepare: 'cmake -S . -B build && cmake --build build',
    build: 'cmake --build build',
    run: 'build/app',
    cold: /Building C object \S*base/g,
  },
  Maven: {
    available: maven.available,
    env: maven.env,
    source: 'app/src/main/java/App.java',
    files: {
      '.mvn/maven.config': maven.files['.mvn/maven.config'],
      'pom.xml': pom('all', '<packaging>pom</packaging><modules><module>base</module><module>app</module></modules>'),
      'base/pom.xml': pom('base', ''),
      'base/src/main/java/Base.java': 'class Base {}\n',
      'app/pom.xml': pom('app', ''),
      'app/src/main/java/App.java': 'class App { static String word = "wrong"; }\n',
    },
    build: 'mvn -B compile',
    run: 'cat app/target/classes/App.class',
    cold: /Compiling 1 source file to \S*base/g,
  },
  Gradle: {
    available: hasProgram('gradle'),
    source: 'app/src/main/java/App.java',
    files: {
      'settings.gradle': "include 'base', 'app'\n",
      'base/build.gradle': "apply plugin: 'java'\n",
      'base/src/main/java/Base.java': 'class Base {}\n',
      'app/build.gradle': "apply plugin: 'java'\n",
      'app/src/main/java/App.java': 'class App { static String word = "wrong"; }\n',
    },
    build: 'gradle --offline --no-daemon --console plain classes',
    run: 'cat app/build/classes/java/main/App.class',
    cold: /:base:compileJava$/gm,
  },
  tsc: {
    available: true,
    path: join(PACKAGE, 'node_modules/.bin'),
    source: 'app/src/main.ts',
    files: {
      'base/tsconfig.json': tsconfig([]),
      'base/src/base.ts': 'export const base = 1;\n',
      'app/tsconfig.json': tsconfig([{ path: '../base' }]),
      'app/src/main.ts': 'export const word = "wrong";\n',
    },
    build: 'tsc --build --verbose app',
    run: 'cat app/dist/main.js',
    cold: /Building project \S*base/g,
  },
  turbo: {
    available: hasProgram('turbo'),
    env: { TURBO_TELEMETRY_DISABLED: '1', TURBO_NO_UPDATE_NOTIFIER: '1' },
    source: 'app/word.js',
    files: {
      'package.json': JSON.stringify({ name: 'all', packageManager: 'npm@10.0.0', workspaces: ['base', 'app'] }),
      'turbo.json': JSON.stringify({ tasks: { build: { outputs: ['dist/**'] } } }),
      'base/package.json': JSON.stringify({ name: 'base', scripts: { build: 'mkdir -p dist && touch dist/base' } }),
      'app/package.json': JSON.stringify({ name: 'app', scripts: { build: 'mkdir -p dist && cp word.js dist' } }),
      'app/word.js': 'exports.word = "wrong";\n',
    },
    build: 'turbo run build',
    run: 'cat app/dist/word.js',
    cold: /base:build: cache miss/g,
  },
};

function open({ files, path, env, prepare }) {
  const project = repository({
    ...files,
    '.gitignore': 'target\nbuild\ndist\n.gradle\n.turbo\n*.tsbuildinfo\nCargo.lock\n',
  });
  Object.assign(project.env, env, path && { PATH: `${path}:${project.env.PATH}` });
  if (prepare) project.sh(prepare);
  return project;
}

for (const [name, setting] of Object.entries(PROJECTS)) {
  const { available, source, build, run, cold } = setting;
  const check = `echo sample >> "$SCRATCH/log"; ${build} >> "$SCRATCH/log" 2>&1; ${run} | grep -aq right`;

  describe.skipIf(!available)(name, () => {
    test('builds again only what a repair changed, though the edit keeps its size and time', async () => {
      const project = open(setting).agent(`cp -p ${source} "$SCRATCH/was"
        sed s/wrong/right/ "$SCRATCH/was" > ${source}; touch -r "$SCRATCH/was" ${source}`);
      const before = fingerprint(project);
      const result = await repair(project, '--agent', 'scripted', '--cmd', check);
      expect(result, result.stderr + project.read('../log')).toMatchObject({ code: 0 });
      expect(project.read('../log').match(/sample$/gm).length).toBeGreaterThan(2);
      expect(project.read('../log').match(cold)).toHaveLength(1);
      expect(fingerprint(project)).toBe(before);
    });

    // The JVM takes too long to start for more than one test of each.
    test.skipIf(/Maven|Gradle/.test(name))("lets no product of an agent's own build pass a check", async () => {
      const project = open(setting).agent(`cp ${source} "$SCRATCH/was"; sed s/wrong/right/ "$SCRATCH/was" > ${source}
        ${build}; sed s/wrong/other/ "$SCRATCH/was" > ${source}; touch -t 200101010000 ${source}`);
      const result = await repair(project, '--agent', 'scripted', '--cmd', check);
      expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('rejected (still-red)') });
    });
  });
}

test.skipIf(!maven.available)('Maven compiles a module again when one that it depends on has changed', async () => {
  const { files, ...setting } = PROJECTS.Maven;
  const source = 'base/src/main/java/Base.java';
  const dependency = '<groupId>example</groupId><artifactId>base</artifactId><version>1</version>';
  const project = open({
    ...setting,
    files: {
      ...files,
      [source]: 'class Base { static final String WORD = "wrong"; }\n',
      'app/pom.xml': pom('app', `<dependencies><dependency>${dependency}</dependency></dependencies>`),
      'app/src/main/java/App.java': 'class App { static String word = Base.WORD; }\n',
    },
  }).agent(`sed s/wrong/right/ ${source} > new; mv new ${source}`);
  const check = `${setting.build} -Dmaven.compiler.useIncrementalCompilation=false && ${setting.run} | grep -aq right`;
  const result = await repair(project, '--agent', 'scripted', '--cmd', check);
  expect(result, result.stderr).toMatchObject({ code: 0 });
});
