import { expect, test } from 'vitest';
import { implement, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { FAST_CLOCK, scriptedClaude } from '../support/unattended.ts';

test('a Task outlives an overload, a quota, a crash and a full context, all in its first attempt', async () => {
  const project = scriptedClaude(
    projectWith({ one: {} }),
    `case $CALL in
      1) refuse 529 Overloaded ;;
      2) refuse 429 'Usage limit reached. Try again in 5h' ;;
      3) touch early; kill -9 $$ ;;
      4) refuse 400 'Prompt is too long' ;;
    esac; ${WRITES_ITS_FILE}; finish`,
  );
  expect((await project.roundfix('implement', '--spec', 'demo', FAST_CLOCK)).code).toBe(0);
  expect(project.notes('calls')).toEqual(['one 1 new', ...Array(3).fill('one 1 resumed'), 'one 1 new']);
  expect(project.git('ls-files', 'early')).toBe('early');
});

test('a limit that an agent gives no figures for is said once, before any Task starts', async () => {
  const project = projectWith({ one: {}, two: {} }, { config: { budget: { max_cost_usd: 5, max_tokens: 1000 } } });
  const [before, ...after] = (await implement(project)).stderr.split(/\bone\b/);
  expect(before).toMatch(/max_cost_usd cannot be enforced for scripted[\s\S]*max_tokens cannot be enforced/);
  expect(after.join('')).not.toContain('cannot be enforced');
});

test('the tools that an agent was denied are said, and a limit that holds is not', async () => {
  const denied = '"permission_denials":[{"tool_name":"Bash","tool_input":{"command":"docker ps"}}]';
  const project = scriptedClaude(
    projectWith({ one: {} }, { config: { budget: { max_cost_usd: 5 } } }),
    `${WRITES_ITS_FILE}; finish ',"total_cost_usd":0.5,"usage":{"output_tokens":9},${denied}'`,
  );
  const { stderr } = await project.roundfix('implement', '--spec', 'demo');
  expect(stderr).toContain('one: claude was denied Bash docker ps');
  expect(stderr).not.toContain('cannot be enforced');
});
