import type { Node } from 'web-tree-sitter';
import { cmake } from '../builds/cmake.ts';
import type { Folder } from '../folder.ts';
import { argumentsOf, calleeOf, nameOf } from '../nodes.ts';
import { readCtest } from '../runners/ctest.ts';
import type { Declaration, InferredCheck, Syntax, Toolchain } from '../toolchain.ts';

const SOURCES = /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/;

const syntax: Syntax = {
  grammars: { cpp: SOURCES },
  comments: ['comment'],
  strings: ['string_literal', 'raw_string_literal', 'char_literal'],
  literals: ['number_literal', 'true', 'false', 'null'],
  functions: ['function_definition', 'lambda_expression'],
  calls: ['call_expression'],
  conditions: ['if_statement', 'conditional_expression', 'switch_statement'],
  returns: ['return_statement'],
  imports: ['preproc_include'],
  arms: ['case_statement'],
  underTest: /^\s*#\s*if(n?def| !?defined)[ (]+(UNIT_?)?TEST(S|ING)?\b/,
  readsCaller: /\b(__builtin_return_address|backtrace_symbols|source_location::current)\(/,
  mutation: {
    failure: '__builtin_trap(); @',
    wrongResults: [
      [/^(bool|_Bool)$/, '!(@)'],
      [/^((un)?signed|int|long|short|float|double|(std::)?(s?size|u?int\d+)_t)\b[^*]*$/, '(@) + 1'],
      [/^std::string$/, '"x" + std::string(@)'],
      [/^std::(vector|map|optional)<[^*]*$/, '{}'],
    ],
  },
  tests: {
    nodes: ['function_definition', 'call_expression'],
    declaredBy: (node) => (node.type === 'call_expression' ? declaredByCatch(node) : declaredByFunction(node)),
    skip: /\bDISABLED_|^(GTEST_SKIP|SKIP|TEST_IGNORE\w*)$|\[(\.|!(hide|mayfail|shouldfail))|doctest::skip/,
    assertion: /^(assert|ck_assert|(TEST_|CU_)?ASSERT|EXPECT_|REQUIRE|CHECK|BOOST_(CHECK|REQUIRE|TEST)|FAIL$)/,
  },
};

/** To the grammar, `TEST(Suite, Name) {}` is a function with two parameters. */
function declaredByFunction(definition: Node): Declaration | undefined {
  const name = nameOf(definition);
  if (/^test_?[A-Za-z0-9]/.test(name?.text ?? '')) return { kind: 'test', title: name, marks: [] };
  if (!/^((TYPED_)?TEST(_[FP])?|BOOST_AUTO_TEST_CASE|START_TEST)$/.test(name?.text ?? '')) return undefined;
  const names = definition.childForFieldName('declarator')?.childForFieldName('parameters')?.namedChildren ?? [];
  return { kind: 'test', title: names.at(-1), marks: names.map(({ text }) => text) };
}

/** And `TEST_CASE("name") {}` is a call, and then a block. */
function declaredByCatch(call: Node): Declaration | undefined {
  const [first, last] = [call.parent, call.parent?.nextNamedSibling];
  if (!first || last?.type !== 'compound_statement' || !/^(TEST_CASE|SCENARIO)$/.test(calleeOf(call))) return undefined;
  const written = argumentsOf(call);
  return { kind: 'test', title: written[0], marks: written.map(({ text }) => text), first, last };
}

/** A folder of its own inside the one that projects ignore, since the cache of the user's build names their checkout. */
const BUILD = 'build/check';

async function inferCheck(folder: Folder): Promise<InferredCheck | undefined> {
  const lists = await folder.read('CMakeLists.txt');
  if (!/^\s*project\s*\(/im.test(lists) || !/^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)/im.test(lists))
    return undefined;
  return { run: `cmake -S . -B ${BUILD} && cmake --build ${BUILD} && ctest --test-dir ${BUILD} --output-on-failure` };
}

export const c: Toolchain = {
  name: 'C and C++',
  sources: SOURCES,
  syntax,
  buildProducts: /(?:^|\/)(CMakeFiles)\/|(?:^|\/)CMakeCache\.txt$|\.(o|a|so|dylib|gcda|gcno|gch)$/,
  checkers: {
    settings: /^\.clang-tidy$/,
    nodes: ['preproc_call'],
    suppression:
      /^#\s*pragma +((GCC|clang) diagnostic ignored|warning ?\( ?disable)|\b(NOLINT|cppcheck-suppress|LCOV_EXCL_|clang-format off)/,
    wide: /^#|BEGIN|START| off/,
  },
  manifests: /^CMakeLists\.txt$/,
  inferCheck,
  reaches: async () => true,
  formatter: async (folder) =>
    folder.has('.clang-format')
      ? String.raw`echo "$ROUNDFIX_FILES" | grep -E '\.(c|h)(c|h|pp|xx)?$' | tr '\n' '\0' | xargs -0r clang-format -i`
      : undefined,
  builds: [cmake],
  buildFiles: /^(CMakeLists\.txt|CMake(User)?Presets\.json|meson(\.build|_options\.txt))$|\.cmake$/,
  programs: {
    tools: /cmake/,
    // In capitals they are Make's own variables.
    compilers: /(g?cc|[cg]\+\+|clang(\+\+)?)(-\d+)?|ar|ranlib|CC|CXX|AR|cmake(?! --build| -[EP])/,
    analysers: /clang-format|clang-tidy|cppcheck/,
    checks: /cmake --build/,
  },
  runners: [{ program: /ctest/, read: readCtest }],
};
