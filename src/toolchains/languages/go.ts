import { posix } from 'node:path';
import { shellQuote } from '../../system/text.ts';
import type { Folder } from '../folder.ts';
import { JOB } from '../jobs.ts';
import { nameOf } from '../nodes.ts';
import { readGo } from '../runners/go.ts';
import type { InferredCheck, Syntax, Toolchain } from '../toolchain.ts';

const syntax: Syntax = {
  grammars: { go: /\.go$/ },
  comments: ['comment'],
  strings: ['interpreted_string_literal', 'raw_string_literal', 'rune_literal'],
  literals: ['int_literal', 'float_literal', 'true', 'false', 'nil'],
  functions: ['function_declaration', 'method_declaration', 'func_literal'],
  calls: ['call_expression'],
  conditions: ['if_statement', 'expression_switch_statement'],
  returns: ['return_statement'],
  imports: ['import_declaration'],
  arms: ['expression_case'],
  underTest: /\btesting\.Testing\(|Lookup\("test\./,
  readsCaller: /\b(runtime\.(Callers?|Stack)|debug\.Stack)\(/,
  mutation: {
    failure: 'if true { panic(0) }; @',
    statements: ['expression_statement', 'assignment_statement', 'inc_statement', 'dec_statement'],
    wrongResults: [
      [/^bool$/, '!(@)'],
      [/^(u?int\d*|float\d+|byte|rune|time\.Duration)$/, '(@) + 1'],
      [/^string$/, '"x" + @'],
      [/^\[\]/, '(@)[:0]'],
      [/^error$/, 'func(error) error { return nil }(@)'],
      [/^[\w.*[\]]+$/, 'func(%) (zero %) { return }(@)'],
    ],
  },
  tests: {
    nodes: ['function_declaration', 'method_declaration'],
    declaredBy(node) {
      const title = nameOf(node);
      const isTest = /^(Test(?!Main$)|Fuzz|Example)(?![a-z])/.test(title?.text ?? '');
      return isTest ? { kind: 'test', title, marks: [] } : undefined;
    },
    skip: /\.Skip(f|Now)?$/,
    assertion:
      /^(t|tb|tt|f)\.(Error|Fatal|Fail)|^(assert|require|check|qt|is)[.A-Z]|^(s|suite)\.(Require|Assert|Equal)/,
  },
};

/** `./...` stops at the edge of a module, so each one that `go.work` uses is named. */
async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  const used = modulesIn(await folder.read('go.work'));
  const modules = used.length === 0 && folder.has('go.mod') ? ['.'] : used;
  const patterns = modules.map((path) => shellQuote(`./${posix.join(path, '...')}`));
  return patterns.length > 0 ? { run: `go test ${patterns.join(' ')}`, naming: '-v' } : undefined;
}

function modulesIn(goWork: string): string[] {
  const directives = goWork.replace(/\/\/.*/g, '').matchAll(/^\s*use\s*(?:\(([^)]*)\)|(.*))/gm);
  const paths = [...directives].flatMap(([, block, one = '']) => (block ?? one).split('\n'));
  return paths.map((path) => path.trim().replace(/^["`]|["`]$/g, '')).filter((path) => !/^($|\/|\.\.)/.test(path));
}

export const go: Toolchain = {
  name: 'Go',
  sources: /\.go$/,
  syntax,
  buildProducts: /(?:^|\/)(?:cover(?:age)?\.out|\w+\.coverprofile)$/,
  checkers: {
    settings: /^(\.golangci\.\w+|staticcheck\.conf|\.?revive\.toml)$/,
    suppression: /^\/\/ ?(nolint\b|lint:(file-)?ignore|revive:disable|#nosec)/,
    wide: /file-ignore|revive:disable(?!-)/,
  },
  manifests: /^go\.(mod|work)$/,
  lockfiles: /^go\.(work\.)?sum$/,
  inferCheck,
  isWorkspace: async (folder) => folder.has('go.work'),
  packageManager: async (folder) => (folder.has('go.mod', 'go.work') ? 'go' : undefined),
  formatter: async (folder) => (folder.has('go.mod', 'go.work') ? 'gofmt -w .' : undefined),
  watching: { watchers: [{ program: /gotestsum/, drop: /^--watch$/ }] },
  standIns: /(^|\/)go\.work$/,
  runnerVariables: /\bGOFLAGS=/,
  programs: {
    tools: /go/,
    analysers: /go vet|gofmt|gofumpt|goimports|golangci-lint|staticcheck/,
    checks: new RegExp(`go (${JOB}|vet)`),
    wholeBuild: /go (test|build|vet)( -(?!run\b)\S+)* \.\/\.\.\.$/,
  },
  runners: [{ program: /go test|gotestsum/, read: readGo }],
};
