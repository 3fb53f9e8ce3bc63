import { digest } from '../../system/digest.ts';

export const CLASSES = [
  'scope-or-authorization',
  'shared-section-contract',
  'repository-convention',
  'implementation-defect',
  'environment',
  'unclassified',
] as const;

export type FailureClass = (typeof CLASSES)[number];

/** Failures that a better briefing about the repository would have spared. */
export const REPOSITORY_KNOWLEDGE: readonly FailureClass[] = CLASSES.slice(0, 3);

interface Failure {
  /** Why the gate or the engine rejected the work. */
  reason: string;
  command: string;
  /** The telling lines of its output. */
  output: string;
}

// The first rule that matches wins, so what the gate knows comes before what the output suggests.
const RULES: [FailureClass, keyof Failure, RegExp][] = [
  ['shared-section-contract', 'reason', /^conflict$/],
  ['shared-section-contract', 'output', /spec consistency/i],
  ['scope-or-authorization', 'reason', /^(test-tamper|not-allowed|unsafe-change)$/],
  ['repository-convention', 'reason', /^hook-refused$/],
  ['environment', 'reason', /^(timeout|temporary-failure|install-failed|unrunnable)$/],
  ['implementation-defect', 'reason', /^(no-change|not-red|below-required)$/],
  [
    'environment',
    'output',
    /ECONNREFUSED|ENOTFOUND|ETIMEDOUT|EADDRINUSE|ENOSPC|connection refused|no space left|out of memory|command not found|: not found$|could not resolve host/im,
  ],
  ['repository-convention', 'command', /\b(lint|eslint|biome|prettier|ruff|black|flake8|clippy|g?o?fmt|rubocop)\b/],
  [
    'implementation-defect',
    'output',
    /assert|expect|not ok|\bFAIL|[a-z]Error\b|error( TS\d+|\[E\d+\])|panic|Traceback|[Ee]xception|Assert|Expect|No such file/,
  ],
  ['implementation-defect', 'command', /\b(test|tests|pytest|vitest|jest|mocha|tsc|grep|diff|cmp)\b/],
];

/** Changes when the rules do, so that two reports can be told to be comparable. */
export const RULES_DIGEST = digest(RULES.join('\n'), 12);

export function classify(failure: Failure): FailureClass {
  return RULES.find(([, part, pattern]) => pattern.test(failure[part]))?.[0] ?? 'unclassified';
}
