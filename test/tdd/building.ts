import { repository } from '../support/scratch.ts';

export const DOC = 'docs/maths.md';
export const PLAN = 'docs/maths.plan.md';

/** Runs each `test/*.test.sh` and speaks TAP. It is a real runner with a census, and far quicker to start than node. */
const RUNNER = `echo "TAP version 13"; n=0; failed=0
test_() { n=$((n+1)); if eval "$2" 2>/dev/null; then echo "ok $n - $1"; else echo "not ok $n - $1"; failed=$((failed+1)); fi; }
for file in test/*.test.sh; do [ -e "$file" ] && test_ "$file" "sh $file"; done
echo "1..$n"; echo "# tests $n"; echo "# pass $((n-failed))"; echo "# fail $failed"; [ $failed = 0 ]
`;

export const featureDoc = (...names) =>
  `# Maths\n\n## Acceptance criteria\n\n${names.map((name, index) => `- [ ] AC-0${index + 1}: it can ${name}\n`).join('')}`;

export const planOf = (...rounds) => `---\n${JSON.stringify({ rounds })}\n---\n`;

/** Shell for a builder: a failing test of `src/<name>`, and the code that passes it. */
export const red = (name) => `mkdir -p test; echo 'grep -q works src/${name}' > test/${name}.test.sh`;
export const green = (name) => `mkdir -p src; echo works > src/${name}`;

/** `script` maps `<round>.<role>`, or `<round>.<role>.<attempt>`, to what the builder does. Its turns go to `roles`. */
export function builder(script) {
  const arms = Object.entries(script).map(([key, shell]) => `round-${key}*) ${shell}\n;;`);
  return [
    'turn="$ROUNDFIX_WORK_ITEM.$ROUNDFIX_ROLE.$ROUNDFIX_ATTEMPT"',
    'echo "$turn" | sed s/round-// >> "$SCRATCH/roles"; cp "$PROMPT" "$SCRATCH/$turn"',
    `case $turn in\n${arms.join('\n')}\nesac`,
  ].join('\n');
}

export function featureWith(files, script, config = {}) {
  const settings = JSON.stringify({ defaults: { verification: 'sh run-tests.sh' }, ...config });
  return repository({ '.roundfixrc.yml': settings, 'run-tests.sh': RUNNER, ...files }).agent(builder(script));
}

export const tdd = (repo, ...args) => repo.roundfix('tdd', DOC, '--agent', 'scripted', ...args);
