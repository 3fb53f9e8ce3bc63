import type { Folder } from '../folder.ts';
import { JOB } from '../jobs.ts';
import { annotationsOf, nameOf } from '../nodes.ts';
import { readDotnet } from '../runners/dotnet.ts';
import type { InferredCheck, Syntax, Toolchain } from '../toolchain.ts';

const PROJECT_FILE = /\.(slnx?|csproj|fsproj|vbproj)$/;

const syntax: Syntax = {
  grammars: { 'c-sharp': /\.cs$/ },
  comments: ['comment'],
  strings: [
    'string_literal',
    'verbatim_string_literal',
    'raw_string_literal',
    'interpolated_string_expression',
    'character_literal',
  ],
  literals: ['integer_literal', 'real_literal', 'boolean_literal', 'null_literal'],
  functions: ['method_declaration', 'constructor_declaration', 'local_function_statement', 'lambda_expression'],
  calls: ['invocation_expression', 'object_creation_expression'],
  conditions: ['if_statement', 'conditional_expression', 'switch_statement', 'switch_expression'],
  returns: ['return_statement'],
  imports: ['using_directive'],
  arms: ['switch_section', 'switch_expression_arm'],
  underTest: /"(xunit|nunit\.framework|testhost|Microsoft\.VisualStudio\.TestPlatform)/i,
  readsCaller: /\bnew Stack(Trace|Frame)\(|\bEnvironment\.StackTrace\b/,
  mutation: {
    failure: 'if (System.Environment.ProcessorCount > 0) throw new System.Exception(); @',
    wrongResults: [
      [/^bool$/, '!(@)'],
      [/^(u?int|u?long|float|double|decimal)$/, '(@) + 1'],
      [/^string\??$/, '"x" + (@)'],
      [/^(?!void$|Task$|.*\.cs$)/, 'default!'],
    ],
  },
  tests: {
    nodes: ['method_declaration', 'class_declaration'],
    declaredBy(node) {
      const declaration = { title: nameOf(node), marks: annotationsOf(node) };
      if (node.type === 'class_declaration') return { ...declaration, kind: 'suite' };
      const isTest = declaration.marks.some((mark) => /^[\w.]*(Fact|Theory|Test|TestCase\w*|TestMethod)\b/.test(mark));
      return isTest ? { ...declaration, kind: 'test' } : undefined;
    },
    skip: /^(Ignore|Explicit)\b|^\w+\(.*\b(Skip|Ignore) ?=|^(Assert\.(Ignore|Inconclusive|Skip\w*)|Skip\.If\w*)$/,
    assertion: /^\w*Assert\.|\.(Should|Verify)/,
  },
};

async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  if (!folder.names.some((name) => PROJECT_FILE.test(name))) return undefined;
  // A global.json may choose the Microsoft Testing Platform, which refuses the flags of VSTest.
  const isPlatform = folder.has('global.json')
    ? (await folder.read('global.json')).includes('Microsoft.Testing.Platform')
    : await folder.inherits('global.json');
  return { run: 'dotnet test', naming: isPlatform ? undefined : "--logger 'console;verbosity=normal'" };
}

export const dotnet: Toolchain = {
  name: 'C#',
  sources: /\.(cs|fs|vb)$/,
  syntax,
  buildProducts: /(?:^|\/)(bin|obj)\/((Debug|Release)\/|project\.assets\.json)|\.(pdb|nupkg)$/,
  checkers: {
    settings: /^(\.globalconfig|.+\.ruleset|stylecop\.json)$/,
    nodes: ['preproc_pragma', 'preproc_nullable', 'attribute_list'],
    suppression: /^#\s*(pragma warning|nullable) disable|^\[[\w.]*(SuppressMessage|ExcludeFromCodeCoverage)/,
    wide: /^#/,
    off: /warning disable\s*$/,
  },
  manifests: PROJECT_FILE,
  lockfiles: /^packages\.lock\.json$/,
  inferCheck,
  reaches: async (_, { names }) => names.some((name) => /\.slnx?$/.test(name)),
  formatter: async ({ names }) =>
    names.some((name) => PROJECT_FILE.test(name)) ? 'dotnet format whitespace' : undefined,
  watching: { watchers: [{ program: /dotnet watch/, drop: /^watch$/ }], banner: /Waiting for a file to change/ },
  testFiles: /[a-z0-9]Tests?\.(cs|fs|vb)$/,
  buildFiles: /^Directory\.Build\.\w+$|\.([cf]sproj|slnx?)$/,
  runnerConfig: /\.runsettings$/,
  programs: { tools: /dotnet/, analysers: /dotnet format/, checks: new RegExp(`dotnet ${JOB}`) },
  runners: [{ program: /dotnet test/, read: readDotnet }],
};
