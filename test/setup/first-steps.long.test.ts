import { expect, test } from 'vitest';
import { npmIn } from '../support/npm.ts';
import { hasProgram, repository } from '../support/scratch.ts';

const ADD_TEST = "require('node:test')('adds', () => require('assert').equal(require('MODULE')(2, 3), 5));\n";
const JS = {
  ignored: 'node_modules\n',
  good: 'module.exports = (a, b) => a + b;',
  bad: 'module.exports = (a, b) => a - b;',
};

const PROJECTS = {
  npm: {
    ...JS,
    source: 'add.js',
    check: 'npm test',
    files: {
      'package.json': '{"scripts": {"test": "node --test"}}',
      'add.test.js': ADD_TEST.replace('MODULE', './add'),
    },
    install() {},
  },
  pnpm: {
    ...JS,
    source: 'packages/add/index.js',
    check: 'pnpm test',
    files: {
      'package.json': '{"private": true, "scripts": {"test": "pnpm -r test"}}',
      'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
      'packages/add/package.json': '{"name": "add", "version": "1.0.0"}',
      'packages/app/package.json':
        '{"name": "app", "dependencies": {"add": "workspace:*"}, "scripts": {"test": "node --test"}}',
      'packages/app/app.test.js': ADD_TEST.replace('MODULE', 'add'),
    },
    install(project) {
      npmIn(project.outside, 'install', '--global', '--prefix', project.outside, 'pnpm@9');
      project.sh('pnpm install --offline');
    },
  },
  python: {
    ignored: '.venv\n__pycache__\n',
    good: 'def add(a, b): return a + b',
    bad: 'def add(a, b): return a - b',
    source: 'calc.py',
    check: '.venv/bin/python -m pytest',
    files: {
      'pyproject.toml': '[project]\nname = "calc"\nversion = "1.0"\n',
      'tests/test_calc.py': 'from calc import add\ndef test_add(): assert add(2, 3) == 5\n',
    },
    install: (project) => project.sh('python3 -m venv --without-pip --system-site-packages .venv'),
    skip: !hasProgram('pytest-3'),
  },
};

for (const [name, { ignored, good, bad, source, check, files, install, skip }] of Object.entries(PROJECTS)) {
  test.skipIf(skip)(`a new user's first steps in a ${name} project`, async () => {
    const project = repository({ ...files, '.gitignore': ignored, [source]: `${good}\n` });
    project.agent(`if [ "$ROUNDFIX_ROLE" = repair ]; then echo '${good}' > ${source}; else echo hello > NOTES; fi`);
    install(project);
    project.commit('lock');
    const type = async (line) => {
      const { code, stdout, stderr } = await project.roundfix(...line.split(' '));
      expect(code, `roundfix ${line}\n${stderr}${stdout}`).toBe(0);
      return stdout;
    };

    expect(await type('init')).toContain(`Check: ${check}\n`);
    expect(project.read('.roundfixrc.yml')).not.toContain('scripted');
    await type('doctor');
    await type('spec new notes');
    const task = 'specs/notes/task_01.md';
    project.write({ [task]: project.read(task).replace(/`echo .*`/, '`grep -q hello NOTES`') });
    await type('spec check notes');
    await type('implement --spec notes');
    expect(project.git('log', '-1', '--format=%B')).toContain('Roundfix-Verdict: VERIFIED');

    project.write({ [source]: `${bad}\n` });
    expect(await type('repair')).toContain('VERIFIED');
    await type('repair --apply');
    expect(project.read(source)).toBe(`${good}\n`);
  });
}
