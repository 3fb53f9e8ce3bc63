import { qaReport } from '../support/qa-files.ts';

const PULL_REQUEST = ['blocked (environment: no open Pull Request)', 'Story 2; Pull Request row (pre-PR)'];
const NETWORK = ['blocked (environment: network denied: api.example.com)', 'outside-evidence row'];
const DECLARED = 'blocked (declared: AC-2: The nightly job sends one mail)';
const FINDING = 'blocked (finding: F-001 — waits on the login)';
const NO_DOCKER = 'blocked (environment: no Docker)';

/** `[name, report, words of its refusal]`, against the PRD of `gatedSpec`. One with no refusal settles the gate. */
export const QA_TABLE = [
  ['pass', qaReport('pass')],
  ['pass with a row blocked by the environment', qaReport('pass', ['pass', NO_DOCKER], { environment: 1 })],
  ['pass with a finding', qaReport('pass', [FINDING], { finding: 1 }), 'rows_blocked_finding is 1; expected 0'],
  ['pass that does not count its declared row', qaReport('pass', [DECLARED]), 'rows_blocked_declared is 1; expected 0'],
  ['pass with a failed row', qaReport('pass', ['pass', '**FAIL** (F1)']), 'line 10 is "fail"'],
  ['pass with no rows', qaReport('pass', []), 'but records no QA row'],
  ['partial with a declared row', qaReport('partial', ['pass', DECLARED], { declared: 1 })],
  ['partial that names the label', qaReport('partial', ['blocked (declared: AC-2)'], { declared: 1 })],
  ['partial with the Pull Request row', qaReport('partial', ['pass', PULL_REQUEST], { environment: 1 })],
  ['partial with a denied network', qaReport('partial', [NETWORK, PULL_REQUEST], { environment: 2 })],
  ['partial with a failed row', qaReport('partial', ['fail', DECLARED], { declared: 1 }), 'is "fail"'],
  ['partial with a skipped row', qaReport('partial', ['Skipped', DECLARED], { declared: 1 }), 'is "skipped"'],
  ['partial with a finding', qaReport('partial', [FINDING, DECLARED], { declared: 1 }), 'rows_blocked_finding is 1'],
  [
    'partial with another criterion',
    qaReport('partial', ['blocked (declared: mail)'], { declared: 1 }),
    'matches no criterion',
  ],
  ['partial with only a count', qaReport('partial', ['pass'], { declared: 1 }), '0 row(s) read'],
  [
    'partial with too many declared',
    qaReport('partial', [DECLARED], { declared: 3 }),
    'rows_blocked_declared is 3, but Spec declares 1 unreachable acceptance; shortfall is 2',
  ],
  [
    'partial blocked by the environment',
    qaReport('partial', [NO_DOCKER], { environment: 1 }),
    'rows_blocked_environment is 1; expected 0',
  ],
  [
    'partial whose exempt row lacks its provenance',
    qaReport('partial', [PULL_REQUEST[0]]),
    'rows_blocked_environment is 1',
  ],
  ['partial with nothing blocked', qaReport('partial'), 'verdict is "partial"; expected "pass"'],
  ['fail', qaReport('fail', ['fail']), 'verdict is "fail"; expected "pass"'],
  ['pending', qaReport('pending'), 'verdict is "pending"'],
  ['an invented verdict', qaReport('passable'), 'verdict "passable" is not'],
  ['a quoted count', qaReport('pass', ['pass'], { finding: '"0"' }), 'expected a whole number'],
  ['missing', null, 'no QA Report found'],
];
