import picomatch from 'picomatch';

const ANYWHERE = [
  // Linters, formatters, type checkers, test runners and architecture rules.
  '.golangci.{yml,yaml,toml,json}',
  '{.eslintrc,.eslintrc.*,eslint.config.*,ruff.toml}',
  '{.editorconfig,.prettierrc,.prettierrc.*,prettier.config.*,rustfmt.toml}',
  '{tsconfig*.json,pyrightconfig.json,mypy.ini}',
  '{pytest.ini,jest.config.*,vitest.config.*,playwright.config.*}',
  '{.dependency-cruiser.*,dependency-cruiser.config.*,archunit.properties}',
  // Builds, packages and generated code.
  '{GNUmakefile,Makefile,makefile,Taskfile.yml,Taskfile.yaml,Justfile,justfile}',
  '{package.json,package-lock.json,pnpm-lock.yaml,yarn.lock,bun.lock,bun.lockb}',
  '{go.mod,go.sum,Cargo.toml,Cargo.lock,pyproject.toml,poetry.lock,uv.lock}',
  '{buf.gen,sqlc,gqlgen,oapi-codegen}.{yml,yaml}',
  'scripts/{generate,codegen,generate.*,codegen.*}',
  // Ignore files, plugins and toolchain pins.
  '.*ignore',
  '{plugin.json,plugins.yml,plugins.yaml}',
  '{.tool-versions,.nvmrc,rust-toolchain,rust-toolchain.toml}',
  '.{go,node,python,ruby,java}-version',
];

const AT_THE_TOP = [
  '{.coderabbit,.roundfixrc}.{yml,yaml}',
  '.github/workflows/**',
  '.agents/skills/**',
  'skills/*/SKILL.md',
  'skills/*/agents/**',
];

const matches = picomatch([...ANYWHERE.map((glob) => `**/${glob}`), ...AT_THE_TOP], { dot: true });

/** Whether a file sets the rules that work is judged by, so that changing it takes a person's authorization. */
export function isGovernedPath(path: string): boolean {
  return matches(path);
}
