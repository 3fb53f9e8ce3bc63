import { expect, test } from 'vitest';
import { implement, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { repository } from '../support/scratch.ts';

/** A runner that prints TAP: `ancient` always fails, and `totals` while the file `broken` exists. */
const RUNNER = `echo 'TAP version 13'; echo 'not ok 1 - ancient'; failed=1
if [ -e broken ]; then echo 'not ok 2 - totals'; failed=2; else echo 'ok 2 - totals'; fi
printf '1..2\\n# tests 2\\n# pass %s\\n# fail %s\\n' $((2 - failed)) $failed; exit 1`;

test('a prompt names the check and what was red, and feedback names the tests that fail', async () => {
  const project = projectWith(
    { one: {} },
    {
      agent: `${WRITES_ITS_FILE}; if [ $ROUNDFIX_ATTEMPT = 1 ]; then touch broken; else rm broken; fi`,
      config: { defaults: { verification: 'sh suite' } },
      files: { suite: RUNNER },
    },
  );
  expect((await implement(project, '--allow-red')).code).toBe(0);
  const first = project.read('../prompt-one-1');
  expect(first).toMatch(
    /Run the tests that you write[\s\S]*\nsh suite\n[\s\S]*no worse[\s\S]*\nancient\n[\s\S]*Silencing/,
  );
  expect(first).not.toContain('totals');
  expect(project.read('../prompt-one-2')).toMatch(/check-1\.log`\. These tests fail:\n```text\nancient\ntotals\n/);
});

test('repair hears what changed since the check last passed, and nothing from before', async () => {
  const project = repository({ rate: '20\n', notes: '' })
    .commit('Note the law', { notes: 'innocent\n' })
    .commit('Lower the rate', { rate: '2\n' })
    .write({ scribble: 'later\n' })
    .agent('echo 20 > rate');
  expect((await project.roundfix('repair', '--cmd', 'grep -qx 20 rate', '--agent', 'scripted')).code).toBe(0);
  const prompt = project.read('../prompt-repair-1');
  expect(prompt).toMatch(/since it last passed[\s\S]* Lower the rate\nuncommitted edits\n[\s\S]*\n-20\n\+2\n/);
  expect(prompt).not.toMatch(/Note the law|innocent/);
});

test('a reviewer gets the commit messages, without our verdicts', async () => {
  const project = repository().agent('cp "$PROMPT" "$SCRATCH/asked"; echo APPROVED');
  project.git('switch', '-qc', 'topic');
  project.commit('Cache the rates\n\nThe bank allows ten calls a day.\n\nRoundfix-Verdict: VERIFIED', { rates: '1\n' });
  expect((await project.roundfix('review', '--agent', 'scripted')).code).toBe(0);
  expect(project.read('../asked')).toContain('Cache the rates\n\nThe bank allows ten calls a day.\n```');
});
