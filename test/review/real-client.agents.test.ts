import { expect, it } from 'vitest';
import { landedSubjects } from '../support/implementing.ts';
import { realClient } from '../support/real-clients.ts';
import { DOC, featureDoc, featureWith, green, PLAN, planOf, red } from '../tdd/building.ts';
import { branchWith } from './reviewing.ts';

it('the real claude reviews, fixes, and reviews again in the same session', async () => {
  const repo = branchWith({});
  const model = await realClient(repo, 'claude-agent-acp', [
    { run: 'cat sum.txt; echo vandalised > sum.txt' },
    '- [high] sum.txt:1 it should say right\nNOT APPROVED\nFirst-round signature.',
    { run: 'echo right > sum.txt' },
    'Fixed.',
    'APPROVED',
  ]);
  expect((await repo.roundfix('review', '--fix')).code).toBe(0);
  expect(repo.read('sum.txt')).toBe('right\n');
  const again = model.requests.at(-1);
  expect(again).toMatch(/First-round signature.*After the fixes/);
  expect(again.match(/# Code review/g)).toHaveLength(1);
  expect((await repo.roundfix('runs', 'show', 'last')).stdout).toMatch(/agent claude.*cache hits \d+%/);
});

it('the real claude plans and builds a TDD round', async () => {
  const repo = featureWith({ [DOC]: featureDoc('add') }, {});
  await realClient(repo, 'claude-agent-acp', [
    { run: `echo '${planOf({ title: 'Sums', acs: ['AC-01'], allow: ['src/**'] })}' > ${PLAN}` },
    'Planned.',
    { run: red('add') },
    '## ACs covered\n- AC-01: test/add.test.sh',
    { run: green('add') },
    '## Summary\nIt adds.\n## Open questions\nnone',
    'It is simple already.',
  ]);
  expect((await repo.roundfix('tdd', DOC, '--agent', 'claude')).code).toBe(0);
  expect(landedSubjects(repo)).toEqual(['docs: plan the rounds of maths', 'R1: Sums', 'docs: record round 1 of maths']);
});
