import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { repository } from '../support/scratch.ts';

const scripts = {
  test: 'tsc && vitest run',
  lint: 'eslint .',
  'lint:fix': 'eslint --fix .',
  types: 'tsc',
  format: 'prettier --write .',
  'format:check': 'our-formatter --check',
};
const WORKFLOW = `
on: [pull_request]
jobs:
  web:
    steps:
      - run: |
          npm ci
          npm run lint
          npm run lint:fix
          npm run types
          npm run format
          npm run format:check
          npm test
      - run: npx eslint \${{ matrix.folder }}
      - run: npx stylelint .
        continue-on-error: true
  api:
    defaults: { run: { working-directory: ./api } }
    steps:
      - run: pip install mypy
      - run: |
          mypy \\
            --strict .
          black .
`;

it("writes each package's check, and offers what the project's CI checks besides", async () => {
  const project = repository({
    'package.json': JSON.stringify({ scripts }),
    'api/pyproject.toml': '',
    'api/tests/test_stock.py': '',
    '.gitignore': 'scratch/\n',
    'scratch/go.mod': '',
    'scratch/a_test.go': '',
    '.github/workflows/ci.yml': WORKFLOW,
    '.github/workflows/nightly.yml': 'on: schedule\njobs: { a: { steps: [{ run: npx oxlint }] } }',
    '.github/workflows/broken.yml': '{ on',
    '.gitlab-ci.yml': 'style:\n  script:\n    - cd api\n    - ruff format --check\n',
  });
  const offered = [
    'npm run lint',
    'npm run format:check',
    'cd api && mypy --strict .',
    'cd api && ruff format --check',
  ];
  const { stdout } = await project.roundfix('init');
  expect(stdout.match(/(?<=^CI also runs: ).*(?= \(for)/gm)).toEqual(offered);

  const written = project.read('.roundfixrc.yml');
  const api = { run: 'cd api && python3 -m pytest' };
  expect(parse(written)).toMatchObject({ defaults: { verification: 'npm test' }, verification: { checks: [api] } });
  expect(parse(written.replaceAll('# - ', '- ')).verification.checks).toEqual([
    api,
    ...offered.map((run) => ({ run })),
  ]);
});

it("prints no control code that a workflow's command holds", async () => {
  const workflow = 'on: push\njobs: { a: { steps: [{ run: "npx eslint \'\\e[8msrc\'" }] } }';
  const { stdout } = await repository({ '.github/workflows/ci.yml': workflow }).roundfix('init');
  expect(stdout).toContain("CI also runs: npx eslint 'src'");
});
