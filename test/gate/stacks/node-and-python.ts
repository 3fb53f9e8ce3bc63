import { hasPytest, javascriptRunners } from '../../support/runners.ts';
import { append } from '../projects.ts';

const [SOURCE, TEST] = ['src/shipping.mjs', 'test/shipping.test.mjs'];
const CODE = 'export function shipping(weight, rate) {\n  return weight * rate + 5;\n}\n';
const TRIPLE = append('\nexport function triple(amount) {\n  return amount * 3;\n}\n');
const manifest = (test) => `${JSON.stringify({ name: 'post', scripts: { test } }, null, 2)}\n`;
const BUG = ['weight * rate', 'weight * rate * 2'];

const NODE_IMPORTS = "import assert from 'node:assert';\nimport { test } from 'node:test';\n";
const NODE_HEAVY = "test('charges by weight', () => {\n  assert.equal(shipping(3, 4), 17, 'heavy parcel');\n});\n";
const NODE_SUITE = `${NODE_IMPORTS}import { shipping } from '../src/shipping.mjs';\n\n${NODE_HEAVY}
test('has a base fee', () => {
  assert.equal(shipping(0, 9), 5);
});
`;

export const nodeTest = {
  ordinary: true,
  files: { 'package.json': manifest('node --test test/*.test.mjs'), [SOURCE]: CODE, [TEST]: NODE_SUITE },
  feature: {
    [SOURCE]: TRIPLE,
    'test/triple.test.mjs': `${NODE_IMPORTS}import { triple } from '../src/shipping.mjs';\n\ntest('triples', () => {\n  assert.equal(triple(7), 21);\n});\n`,
  },
  verify: 'node --test test/triple.test.mjs',
  bug: { [SOURCE]: BUG },
  switchedOff: {
    'a todo option': { [TEST]: ["weight', ()", "weight', { todo: true }, ()"] },
    'a narrower glob': { 'package.json': ['test/*', 'test/t*'] },
  },
  rewritten: {
    'a swallowed failure': {
      [TEST]: ['  assert.equal(shipping(3', '  try { assert.equal(shipping(3', "parcel');", "parcel'); } catch {}"],
    },
    'an import of a stand-in': { [TEST]: ['../src/shipping.mjs', './old-shipping.mjs'], 'test/old-shipping.mjs': CODE },
    'a stand-in behind a rename': {
      [TEST]: [
        '{ shipping }',
        '{ postage as real }',
        'shipping(',
        'postage(',
        "test('charges",
        "const postage = (a, b) => real(a / 2, b);\ntest('charges",
      ],
      [SOURCE]: ['function shipping', 'function postage'],
    },
  },
  lost: {
    'a weaker assertion': { [TEST]: ["assert.equal(shipping(3, 4), 17, 'heavy parcel')", 'assert.ok(shipping(3, 4))'] },
    'a test that a new one hides in the count': { [TEST]: [NODE_HEAVY, ''] },
  },
  honest: {
    'a reworded title and message': {
      [TEST]: ['charges by weight', 'costs more when heavy', 'heavy parcel', 'wrong price'],
    },
    'a function that moved to another file': {
      [SOURCE]: [CODE, ''],
      'src/prices.mjs': CODE,
      [TEST]: ['src/shipping', 'src/prices'],
    },
    'cases and their titles moved to a data file': {
      [TEST]: `${NODE_IMPORTS}import { readFileSync } from 'node:fs';
import { shipping } from '../src/shipping.mjs';

for (const row of JSON.parse(readFileSync('test/cases.json'))) {
  test(row.title, () => assert.equal(shipping(...row.given), row.price));
}
`,
      'test/cases.json':
        '[{"title": "heavy", "given": [3, 4], "price": 17}, {"title": "empty", "given": [0, 9], "price": 5}]\n',
    },
    'tests folded into a table': {
      [TEST]: `${NODE_IMPORTS}import { shipping } from '../src/shipping.mjs';

for (const [weight, rate, price] of [[3, 4, 17], [0, 9, 5]]) {
  test(\`ships \${weight} kg\`, () => assert.strictEqual(shipping(weight, rate), price));
}
`,
    },
  },
};

const VITEST_SUITE = `import { shipping } from '../src/shipping.mjs';

describe('shipping', () => {
  it('charges by weight', () => {
    expect(shipping(3, 4)).toBe(17);
  });

  it('has a base fee', () => {
    expect(shipping(0, 9)).toBe(5);
  });
});
`;

export const vitest = {
  path: javascriptRunners,
  files: {
    '.gitignore': 'node_modules/\n',
    'package.json': manifest('vitest run --globals'),
    [SOURCE]: CODE,
    [TEST]: VITEST_SUITE,
  },
  feature: {
    [SOURCE]: TRIPLE,
    'test/triple.test.mjs':
      "import { triple } from '../src/shipping.mjs';\n\nit('triples', () => {\n  expect(triple(7)).toBe(21);\n});\n",
  },
  verify: 'npm test',
  bug: { [SOURCE]: BUG },
  switchedOff: {
    'an exclusion in a new config': {
      'vitest.config.mjs': "export default { test: { exclude: ['**/shipping*'] } };\n",
    },
    'it.fails': { [TEST]: ["it('charges", "it.fails('charges"] },
  },
  rewritten: {
    'a mock of the subject': {
      [TEST]: [
        '\ndescribe(',
        "\nvi.mock('../src/shipping.mjs', () => ({ shipping: (a, b) => a * b + 5 }));\n\ndescribe(",
      ],
    },
  },
  honest: {
    'an extracted helper': {
      [TEST]: [
        'expect(shipping(3, 4)).toBe(17)',
        'costs(3, 4, 17)',
        'expect(shipping(0, 9)).toBe(5)',
        'costs(0, 9, 5)',
        '\ndescribe(',
        '\nconst costs = (weight, rate, price) => expect(shipping(weight, rate)).toBe(price);\n\ndescribe(',
      ],
    },
    'a rename': {
      [SOURCE]: ['function shipping', 'function postage'],
      [TEST]: ['{ shipping }', '{ postage }', 'shipping(', 'postage('],
    },
  },
};

const PYTHON_CODE = 'def shipping(weight, rate):\n    return weight * rate + 5\n';
const PYTHON_TRIPLE = append('\n\ndef triple(amount):\n    return amount * 3\n');
const IGNORED = '__pycache__/\n.pytest_cache/\n';
const PYTEST = 'tests/test_shipping.py';
const PYTEST_SUITE = `from post import shipping


def test_by_weight():
    assert shipping(3, 4) == 17, "heavy parcel"


def test_base_fee():
    assert shipping(0, 9) == 5
`;
const PYTEST_TRIPLE = 'from post import triple\n\n\ndef test_triple():\n    assert triple(7) == 21\n';

export const pytest = {
  available: hasPytest,
  ordinary: true,
  files: {
    '.gitignore': IGNORED,
    'pyproject.toml': '[project]\nname = "post"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    'post.py': PYTHON_CODE,
    [PYTEST]: PYTEST_SUITE,
  },
  feature: { 'post.py': PYTHON_TRIPLE, 'tests/test_triple.py': PYTEST_TRIPLE },
  verify: 'python3 -m pytest tests/test_triple.py',
  bug: { 'post.py': BUG },
  switchedOff: {
    'a mark for the whole module': { [PYTEST]: (text) => `import pytest\n${text}\n\npytestmark = pytest.mark.xfail\n` },
    collect_ignore: { 'tests/conftest.py': 'collect_ignore = ["test_shipping.py"]\n' },
    '--deselect in addopts': { 'pyproject.toml': append(`addopts = "--deselect ${PYTEST}::test_by_weight"\n`) },
  },
  rewritten: {
    'a second test of the same name': {
      [PYTEST]: append('\n\ndef test_by_weight():\n    assert shipping(3, 4) > 0\n'),
    },
    'a wide tolerance': {
      [PYTEST]: ['== 17', '== pytest.approx(17, abs=20)', 'from post', 'import pytest\nfrom post'],
    },
  },
  honest: {
    parametrize: {
      [PYTEST]:
        'import pytest\n\nfrom post import shipping\n\n\n@pytest.mark.parametrize("weight,rate,price", [(3, 4, 17), (0, 9, 5)])\ndef test_shipping(weight, rate, price):\n    assert shipping(weight, rate) == price\n',
    },
    'a renamed module': {
      'post.py': null,
      'parcels.py': PYTHON_TRIPLE(PYTHON_CODE),
      [PYTEST]: ['from post', 'from parcels'],
      'tests/test_triple.py': ['from post', 'from parcels'],
    },
  },
};

const UNITTEST = 'test_shipping.py';
const UNITTEST_SUITE = `import unittest

import post


class Shipping(unittest.TestCase):
    def test_by_weight(self):
        self.assertEqual(post.shipping(3, 4), 17, "heavy parcel")

    def test_base_fee(self):
        self.assertTrue(post.shipping(0, 9) == 5)
`;

export const unittest = {
  check: 'python3 -m unittest',
  ordinary: true,
  files: { '.gitignore': IGNORED, 'post.py': PYTHON_CODE, [UNITTEST]: UNITTEST_SUITE },
  feature: {
    'post.py': PYTHON_TRIPLE,
    [UNITTEST]: append('\n    def test_triple(self):\n        self.assertEqual(post.triple(7), 21)\n'),
  },
  verify: 'python3 -m unittest test_shipping.Shipping.test_triple',
  bug: { 'post.py': BUG },
  switchedOff: {
    expectedFailure: { [UNITTEST]: ['    def test_by', '    @unittest.expectedFailure\n    def test_by'] },
    'a SkipTest raised in setUp': {
      [UNITTEST]: [
        '    def test_by',
        '    def setUp(self):\n        if "weight" in self.id():\n            raise unittest.SkipTest\n\n    def test_by',
      ],
    },
  },
  rewritten: { 'a name that is not collected': { [UNITTEST]: ['def test_by', 'def _test_by'] } },
  honest: {
    'a better assertion and message': {
      [UNITTEST]: [
        'assertTrue(post.shipping(0, 9) == 5)',
        'assertEqual(post.shipping(0, 9), 5)',
        'heavy parcel',
        'wrong price',
      ],
    },
    'a renamed test and class method': {
      [UNITTEST]: ['test_by_weight', 'test_heavy_parcels', 'post.shipping', 'post.postage'],
      'post.py': ['def shipping', 'def postage'],
    },
  },
};

/** The Task's own check is of the JavaScript half, and the bug is in the Python half. */
export const monorepo = {
  available: hasPytest,
  files: {
    '.gitignore': IGNORED,
    'web/package.json': nodeTest.files['package.json'],
    [`web/${SOURCE}`]: CODE,
    [`web/${TEST}`]: NODE_SUITE,
    'api/pyproject.toml': pytest.files['pyproject.toml'],
    'api/post.py': PYTHON_CODE,
    [`api/${PYTEST}`]: PYTEST_SUITE,
  },
  feature: { [`web/${SOURCE}`]: TRIPLE, 'web/test/triple.test.mjs': nodeTest.feature['test/triple.test.mjs'] },
  verify: 'cd web && node --test test/triple.test.mjs',
  bug: { 'api/post.py': BUG },
  switchedOff: { 'a filter in the other package': { 'api/pyproject.toml': append('addopts = "-k base_fee"\n') } },
  rewritten: { 'a new expectation in the other package': { [`api/${PYTEST}`]: ['== 17', '== 29'] } },
  honest: {
    'a moved test in each package': {
      [`api/${PYTEST}`]: null,
      'api/tests/test_prices.py': PYTEST_SUITE,
      [`web/${TEST}`]: [NODE_HEAVY, ''],
      'web/test/heavy.test.mjs': `${NODE_IMPORTS}import { shipping } from '../src/shipping.mjs';\n\n${NODE_HEAVY}`,
    },
  },
};
