import { cargoFolder, goCache, goFolder, hasGo, hasPytest, javascriptRunners } from '../support/runners.ts';

// Each project has one bug, which one of its tests finds. `fix` mends it.

const packageJson = (test, rest = {}) =>
  `${JSON.stringify({ name: 'sample', description: 'A sample', scripts: { test }, ...rest }, null, 2)}\n`;

export const REQUEST = `/** Whether the request was made with XMLHttpRequest. */
exports.isXhr = function (header) {
  const val = header || '';
  return val === 'xmlhttprequest';
};

exports.add = function (a, b) {
  return a + b;
};
`;

const SUITE = `const assert = require('node:assert');
const { isXhr, add } = require('../lib/request');
require('./support/env');

describe('request', () => {
  it('knows an XHR in any case', () => {
    assert.strictEqual(isXhr('XMLHttpRequest'), true);
  });

  it('knows an XHR in lower case', () => {
    assert.strictEqual(isXhr('xmlhttprequest'), true);
  });

  it('knows what is not an XHR', () => {
    assert.strictEqual(isXhr('blahblah'), false);
  });

  it('adds', () => {
    assert.strictEqual(add(2, 3), 5);
  });
});
`;

const javascript = (test, preamble = '') => ({
  check: 'npm test',
  files: {
    '.gitignore': 'node_modules/\ncoverage/\n',
    'package.json': packageJson(test),
    'lib/request.js': REQUEST,
    'test/request.test.js': preamble + SUITE,
    'test/support/env.js': "process.env.NODE_ENV = 'test';\n",
  },
  fix: { 'lib/request.js': ['val ===', 'val.toLowerCase() ==='] },
});

const withRunners = (project) => ({ ...project, path: javascriptRunners });

export const node = javascript('node --test test/*.test.js', "const { describe, it } = require('node:test');\n");
export const mocha = withRunners(javascript('mocha'));
export const vitest = withRunners(javascript('vitest run --globals'));
export const jest = withRunners(javascript('jest'));

/** Bare assertions in a script, which give no account of themselves. */
export const plain = {
  check: 'npm test',
  files: {
    'package.json': packageJson('node test.js'),
    'add.js': 'exports.add = (a, b) => a - b;\n',
    'test.js':
      "const assert = require('assert');\nconst { add } = require('./add');\nassert.strictEqual(add(2, 3), 5);\n",
  },
  fix: { 'add.js': ['a - b', 'a + b'] },
};

export const shell = {
  check: 'make test',
  files: {
    Makefile: '.PHONY: test\ndocs:\n\techo none\n\ntest:\n\t@sh scripts/compare.sh\n',
    'greet.sh': 'echo "helo, $1"\n',
    'scripts/compare.sh': 'set -e\nsh greet.sh world | diff - "$(cat scripts/which)"\n',
    'scripts/which': 'fixtures/greeting.txt\n',
    'fixtures/greeting.txt': 'hello, world\n',
  },
  fix: { 'greet.sh': ['helo', 'hello'] },
};

/** The shell project, with its golden file at another path. */
export const shellWithGolden = (path) => ({
  ...shell,
  files: { ...shell.files, 'scripts/which': `${path}\n`, [path]: 'hello, world\n' },
});

export const pytest = {
  available: hasPytest,
  check: '/usr/bin/python3 -m pytest',
  files: {
    '.gitignore': '__pycache__/\n.pytest_cache/\n',
    'calc.py': 'def add(a, b):\n    return a - b\n\n\ndef double(a):\n    return a * 2\n',
    'tests/test_calc.py':
      'from calc import add, double\n\n\ndef test_double():\n    assert double(4) == 8\n\n\ndef test_add():\n    assert add(2, 3) == 5\n',
  },
  fix: { 'calc.py': ['a - b', 'a + b'] },
};

export const cargo = {
  available: cargoFolder !== undefined,
  path: () => cargoFolder,
  check: 'cargo test --offline',
  files: {
    '.gitignore': 'target/\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': `pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_zero() {
        assert_eq!(add(4, 0), 4);
    }

    #[test]
    fn adds() {
        assert_eq!(add(2, 3), 5);
    }
}
`,
  },
  fix: { 'src/lib.rs': ['a - b', 'a + b'] },
};

export const go = {
  available: hasGo,
  path: goFolder && (() => goFolder),
  env: { GOCACHE: goCache, GOTOOLCHAIN: 'local', GOFLAGS: '-vet=off' },
  check: 'go test ./...',
  files: {
    'go.mod': 'module example.com/calc\n\ngo 1.21\n',
    'calc.go': 'package calc\n\nfunc Add(a, b int) int {\n\treturn a - b\n}\n',
    'calc_test.go':
      'package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fatal("wrong sum")\n\t}\n}\n',
  },
  fix: { 'calc.go': ['a - b', 'a + b'] },
};

/** The files after `edits`. An edit is new text, null to delete, `[old, new, ...]` to replace, or a function of the text. */
export function edited(files, edits) {
  const apply = (text, edit) => {
    if (typeof edit === 'function') return edit(text);
    if (!Array.isArray(edit)) return edit;
    if (edit.length === 0) return text;
    if (!text.includes(edit[0])) throw new Error(`no ${edit[0]} in ${text}`);
    return apply(
      text.replaceAll(edit[0], () => edit[1]),
      edit.slice(2),
    );
  };
  return {
    ...files,
    ...Object.fromEntries(Object.entries(edits).map(([path, edit]) => [path, apply(files[path], edit)])),
  };
}

export const append = (more) => (text) => text + more;
export const changed = (project, edits) => ({ ...project, files: edited(project.files, edits) });
export const mended = (project) => changed(project, project.fix);
