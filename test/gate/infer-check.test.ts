import { expect, it } from 'vitest';
import { findRepository } from '../../src/git/repository.ts';
import { inferFolderCheck } from '../../src/toolchains/infer-check.ts';
import { repository } from '../support/scratch.ts';

const script = (test, rest) => JSON.stringify({ scripts: { test }, ...rest });
const PROJECTS = [
  [{ 'package.json': script('mocha') }, 'npm test'],
  [{ 'package.json': script('echo "Error: no test specified" && exit 1') }, undefined],
  [{ 'package.json': '{ broken' }, undefined],
  [{ 'package.json': script('jest'), 'pnpm-lock.yaml': '' }, 'pnpm test'],
  [{ 'package.json': script('jest', { packageManager: 'yarn@4.1.0' }) }, 'yarn test'],
  [{ 'package.json': script('jest'), 'bun.lock': '' }, 'bun run test'],
  [{ Makefile: 'test := 1\nall:\n' }, undefined],
  [{ Makefile: 'test: all\n', 'go.mod': '' }, 'make test'],
  [{ 'Cargo.toml': '[workspace]\n' }, 'cargo test --workspace'],
  [{ 'go.mod': '', 'test_stray.py': '' }, 'go test ./... && python3 -m pytest'],
  [{ 'tests/test_a.py': '' }, 'python3 -m pytest'],
  [{ 'pytest.ini': '', 'uv.lock': '' }, 'uv run pytest'],
  [{ 'pyproject.toml': '[tool.poetry]\n', 'tests/unit/test_a.py': '' }, 'poetry run pytest'],
  [{ 'conftest.py': '', '.venv/pyvenv.cfg': '' }, '.venv/bin/python -m pytest'],
  [{ 'pom.xml': '', mvnw: '#!/bin/sh\n' }, './mvnw -B test'],
  [{ 'build.gradle.kts': '' }, 'gradle test'],
  [{ Gemfile: '', 'spec/a_spec.rb': '' }, 'bundle exec rspec'],
  [{ 'composer.json': '{}', 'phpunit.xml.dist': '' }, 'vendor/bin/phpunit'],
  [{ 'phpunit.xml': '' }, 'phpunit'],
  [{ 'go.work': 'use (\n\t./api\n\t./cli // the tool\n)\n' }, 'go test ./api/... ./cli/...'],
  [{ 'manage.py': '' }, 'python3 manage.py test'],
  [{ 'tests/test_a.py': 'import unittest\nclass A(unittest.TestCase): ...' }, 'python3 -m unittest discover -s tests'],
  [{ 'tox.ini': '[testenv]\n' }, 'tox -e py'],
  [{ 'CMakeLists.txt': 'project(a)\nenable_testing()\n' }, expect.stringMatching(/^cmake .* && ctest /)],
  [{ 'CMakeLists.txt': 'project(a)\n' }, undefined],
  [{ 'test/a.bats': '' }, 'bats test'],
  [{ 'App.sln': '' }, 'dotnet test'],
];

it("infers each ecosystem's check, for a package in any folder", async () => {
  const files = PROJECTS.flatMap(([own], index) =>
    Object.entries(own).map(([path, text]) => [`p${index}/${path}`, text]),
  );
  const scratch = repository({ ...Object.fromEntries(files), '.gitignore': '.venv/\n' });
  const { objects } = await findRepository(scratch.dir, scratch.env);
  const inferred = await Promise.all(
    PROJECTS.map((_, index) => inferFolderCheck(objects, 'HEAD', scratch.dir, `p${index}`)),
  );
  expect(inferred).toEqual(PROJECTS.map(([, command]) => command));
});
