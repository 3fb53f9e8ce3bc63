import type { Node } from 'web-tree-sitter';
import type { BuildTool } from './builds/build-tool.ts';
import type { Folder } from './folder.ts';
import type { Importer } from './imports/importer.ts';
import type { KeyedSpan, Kind, Mixture } from './judging-parts.ts';
import type { Runner } from './runners/test-report.ts';

/** All that Roundfix knows of one language and its tools. */
export interface Toolchain {
  name: string;
  /** The names of its source files. */
  sources?: RegExp;
  syntax?: Syntax;

  /** The names of the files that make a folder a package. */
  manifests?: RegExp;
  /** The names of the files that pin a package's dependencies. */
  lockfiles?: RegExp;
  /** The command that tests the package in `folder`; undefined where it has none. */
  inferCheck?(folder: Folder): Promise<InferredCheck | undefined>;
  /** Whether the command `line`, run in `from`, tests the package at `path` below it without naming it. */
  reaches?(line: string, from: Folder, path: string): Promise<boolean>;
  /** Whether `folder` is the top of a monorepo. */
  isWorkspace?(folder: Folder): Promise<boolean>;
  packageManager?(folder: Folder): Promise<string | undefined>;
  /** The command for a job such as `lint`, where the package defines one of that name. */
  commandFor?(job: string, folder: Folder): Promise<string | undefined>;
  /** The command that formats the package in `folder`, where it is set up for one. */
  formatter?(folder: Folder): Promise<string | undefined>;
  install?: Ecosystem;
  imports?: Importer;
  builds?: readonly BuildTool[];
  watching?: Watching;

  /** The paths of its tests, beyond those that every language spells alike, as `a.test.js` and `tests/` are. */
  testFiles?: RegExp;
  /** What shows that a source file has tests in it too. */
  inlineTests?: RegExp;
  /** For a file of this name that judges in part. `called` are the package scripts and make targets that judge. */
  mixture?(name: string, called: ReadonlySet<string>): Mixture | undefined;
  /** The names of the files that list its source, and also choose what is tested. */
  buildFiles?: RegExp;
  /** The names of the files that set its runners up. */
  runnerConfig?: RegExp;
  /** The paths of files that can replace a runner, or change how it starts. */
  standIns?: RegExp;
  /** The environment variables that do the same. */
  runnerVariables?: RegExp;

  /** The paths of what its tools build or leave behind. The first group is the folder that they write to, if any. */
  buildProducts?: RegExp;
  checkers?: Checkers;

  programs?: Programs;
  runners?: readonly Runner[];
  /** Given to every check unless they are set, for tools that would hide what their runners print. */
  namingVariables?: Readonly<Record<string, string>>;
}

/** How its linters, type checkers and coverage tools are told to look away. */
interface Checkers {
  /** The names of the files that set them up. */
  settings?: RegExp;
  /** The files that set them up among much else, and their dotted keys or sections there. */
  shared?: { files: RegExp; keys: RegExp };
  /** The names of further files that may hold a floor for coverage. */
  floors?: RegExp;
  /** The attributes and pragmas that may be suppressions, as comments may. */
  nodes?: readonly string[];
  suppression: RegExp;
  /** The suppressions that reach further than one line. */
  wide?: RegExp;
  /** Those that leave nothing checked in their file. */
  off?: RegExp;
}

/** Its runners that stay to watch for changes. */
export interface Watching {
  watchers: readonly Watcher[];
  /** What they print when they have begun to wait. */
  banner?: RegExp;
}

/** How to rewrite a command that starts with `program`, so that it runs once. */
interface Watcher {
  program: RegExp;
  /** The arguments to leave out. */
  drop?: RegExp;
  add?: string;
  /** The program to run in its place. */
  instead?: string;
}

export interface InferredCheck {
  run: string;
  /** What to put after it so that its runner names every test, and runs them all though one fails. */
  naming?: string;
}

/** Each pattern is tried on the start of a command, whose program is given without its folder. */
export interface Programs {
  /** Those that need a project to work on, as `cargo` does. */
  tools?: RegExp;
  /** Those that start the program named after them, as `uv run` does. */
  launchers?: RegExp;
  /** Those that run a file, as `python3` does. */
  interpreters?: RegExp;
  /** Those that run the scripts of a manifest, as `npm` does. */
  scripts?: {
    runners: RegExp;
    manifest: string;
    /** The flags that name the manifest's folder, where those are not Node's. */
    folderFlags?: RegExp;
    /** A script as shell, where the runner has a notation of its own. */
    asShell?(script: string): string;
  };
  /** Linters, formatters and type checkers, which run none of the project's code. */
  analysers?: RegExp;
  /** Those that make a program, and run none. */
  compilers?: RegExp;
  /** Those that build or check and do nothing else, so that they are safe to run again. Runners need not be listed. */
  checks?: RegExp;
  /** Those that change what is installed. */
  installers?: RegExp;
  /** Whole command lines that run every test, or build everything, and so say nothing of one Task. */
  wholeSuite?: RegExp;
  wholeBuild?: RegExp;
}

/** What a language's constructs are called in its tree-sitter grammar. */
export interface Syntax {
  /** Each grammar's name, and the names of the files that it reads. The first that matches is used. */
  grammars: Readonly<Record<string, RegExp>>;
  /** The first line of a script in this language. */
  shebang?: RegExp;
  /** Respells what the grammar does not know, leaving every character at its place. */
  prepare?(text: string): string;
  comments: readonly string[];
  /** A comment in all but name. */
  isDocstring?(node: Node): boolean;
  strings: readonly string[];
  /** Numbers, booleans and the empty value. */
  literals: readonly string[];
  /** Named or not. */
  functions: readonly string[];
  calls: readonly string[];
  /** What chooses between branches: `if`, `?:`, `switch`. */
  conditions: readonly string[];
  /** The cases of a `switch` or a `match`. */
  arms: readonly string[];
  returns: readonly string[];
  /** A block gives the value of its last expression. */
  returnsLast?: boolean;
  /** Code that finds out whether a test runs it. */
  underTest?: RegExp;
  /** Code that imports a test tool. */
  testTools?: RegExp;
  /** Code that changes what an assertion or the runner makes of a failure. */
  rigsTests?: RegExp;
  /** Code that finds out who called it. */
  readsCaller: RegExp;
  mutation: Mutation;
  imports: readonly string[];
  tests: TestSyntax;
  inline?: InlineTests;
}

/** Tests that stand in a source file, beside its code. */
interface InlineTests {
  /** What a file must spell to have any. */
  sign: RegExp;
  kind: Kind;
  find(root: Node): KeyedSpan[];
}

/** How code is broken on purpose so that it still builds. In each template, `@` stands for the code that is replaced. */
interface Mutation {
  /** What begins a comment; `//` if not given. */
  comment?: string;
  /** `!(@)` if not given. */
  negation?: string;
  /** A statement that does nothing; `{}` if not given. */
  nothing?: string;
  /** The nodes that are statements, where that is not `expression_statement`. */
  statements?: readonly string[];
  /** A statement that fails at once, for a function with nothing else to break. */
  failure: string;
  /** What makes a file too dangerous to run when broken. */
  hazard?: RegExp;
  /**
   * A wrong result for a function, by the first pattern that matches its declared type, or else its file's name.
   * `%` stands for the type.
   */
  wrongResults: readonly (readonly [type: RegExp, template: string])[];
}

interface TestSyntax {
  /** The types of the nodes that `declaredBy` is asked about. */
  nodes: readonly string[];
  declaredBy(node: Node): Declaration | undefined;
  /** Tried on a declaration's marks, and on the callee of each call in a test. */
  skip: RegExp;
  /** Tried on a declaration's marks. */
  focus?: RegExp;
  /** Tried on the callee of each call in a test. */
  assertion: RegExp;
  /** Assertions that are no calls. */
  assertStatements?: readonly string[];
}

export interface Declaration {
  kind: 'test' | 'suite';
  /** The node that spells its name, if it has one. */
  title: Node | undefined;
  /** What may say that it is skipped or focused: decorators, options, or the callee itself. */
  marks: readonly string[];
  /** Where it begins and ends, if not with its node. */
  first?: Node;
  last?: Node;
}

/** A folder that has its own manifest, as an installer sees it. */
export interface Package {
  has(name: string): boolean;
  /** The names of what the user's checkout has installed directly in it. */
  installed: readonly string[];
  /** Whether the user's checkout has `path` in it, ignored or not. */
  holds(path: string): boolean;
}

/** A package as it is committed, and the same folder of the user's checkout. What is missing reads as empty. */
export interface Installation extends Package {
  committed(name: string): Promise<string>;
  read(path: string): string;
  list(path: string): string[];
}

/** A package manager that installs into the project. Go, Cargo and Maven fetch what they need as they build. */
export interface Ecosystem {
  manifests: RegExp;
  lockfiles: readonly string[];
  /** The part of a manifest that says what is installed; empty where it asks for nothing. */
  declared(name: string, text: string): string | Promise<string>;
  /** Whether the packages below this manifest are installed with it. */
  gathers(name: string, declared: string): boolean;
  installer(home: Package): string | undefined;
  isInstalled(home: Package): boolean;
  /** One way in which what is installed differs from what is locked, in words. */
  findDrift?(home: Installation): Promise<string | undefined>;
  /** Whether what the user installed is tied to the path of their checkout, and so of no use in a copy. */
  staysBehind?(home: Package): boolean;
}
