import { describe, expect, it } from 'vitest';
import { landedSubjects, leftoverRefs } from '../support/implementing.ts';
import { builder, DOC, featureDoc, featureWith, green, PLAN, planOf, red, tdd } from './building.ts';

const stable = (text) => text.replace(/\b[0-9a-f]{12}\b/g, '<commit>').replace(/\d{4}-\d\d-\d\d/g, '<date>');

describe('tdd', () => {
  it('plans once, then proves each round and commits it criterion by criterion', async () => {
    const rounds = [
      {
        title: 'Sums',
        acs: ['AC-01', 'AC-02'],
        allow: ['src'],
        skills: ['design', 'simplify'],
        adrs: ['docs/adr/1.md'],
      },
      { title: 'Readiness', acs: [], skills: ['prod-ready'] },
    ];
    const repo = featureWith(
      {},
      {
        '0.plan.1': `echo '${planOf({ title: 'Sums', acs: ['AC-01'] })}' > ${PLAN}`,
        '0.plan.2': `echo '${planOf(...rounds)}' > ${PLAN}; touch stray`,
        '1.red': `${red('add')}; ${red('halve')}; echo "AC-01: add.test.sh"; echo "AC-02: halve.test.sh"`,
        '1.green': `${green('add')}; ${green('halve')}; echo "Public types: Sum"; echo "New packages: none"`,
        '1.simplify': 'echo "still works" > src/add',
        '2.green': 'touch RUNBOOK',
      },
    ).write({ [DOC]: featureDoc('add', 'halve').replaceAll('\n', '\r\n') });

    expect(await tdd(repo, '--plan-only')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('2 round(s) to do'),
    });
    expect(repo.read('../round-0.plan.2')).toContain('the plan drops AC-02');
    const { code, stdout } = await tdd(repo);
    expect(stable(stdout)).toMatchInlineSnapshot(`
      "round-1 completed — Sums
        AC-01: test/add.test.sh
        AC-02: test/halve.test.sh
        <commit> AC-01: VERIFIED
        <commit> AC-02: VERIFIED
        <commit> simplify: GREEN: the checks pass, but none of them failed without the change
      round-2 completed — Readiness
        <commit> Readiness: GREEN: the checks pass, but none of them failed without the change
      Clean: every criterion is met on feat/maths.
      "
    `);
    expect(code).toBe(0);
    expect(landedSubjects(repo)).toMatchInlineSnapshot(`
      [
        "docs: update the feature maths",
        "docs: plan the rounds of maths",
        "R1: AC-01 it can add",
        "R1: AC-02 it can halve",
        "R1: simplify Sums",
        "docs: record round 1 of maths",
        "R2: Readiness",
        "docs: record round 2 of maths",
      ]
    `);
    expect(repo.git('show', '--format=', '--name-only', ':/R1: AC-01')).toBe('src/add\ntest/add.test.sh');
    expect(repo.read(DOC)).toContain('- [x] AC-02: it can halve (tests: `test/halve.test.sh`)\r\n');
    expect(stable(repo.read('docs/STATE.md'))).toMatchInlineSnapshot(`
      "# State

      ## Round 1 — Sums (DONE <date>)

      Delivered: AC-01, AC-02
      New packages: none
      Public types: Sum
      Invariants now enforced: not reported
      Known follow-ups: not reported

      ## Round 2 — Readiness (DONE <date>)

      Delivered: none
      New packages: not reported
      Public types: not reported
      Invariants now enforced: not reported
      Known follow-ups: not reported
      "
    `);
    expect(repo.read('../round-1.green.1')).toMatch(
      /AC-01: it can add.*docs\/adr\/1.md.*- design: .*more than 3 internal/s,
    );
    expect(repo.sh('cat .roundfix/runs/*/reports/round-1-green.md')).toContain('Public types: Sum');
    expect([leftoverRefs(repo), repo.git('status', '--porcelain'), repo.exists('stray')]).toEqual(['', '', false]);

    expect((await tdd(repo)).code).toBe(0);
    expect(repo.notes('roles')).toEqual(['0.plan.1', '0.plan.2', '1.red.1', '1.green.1', '1.simplify.1', '2.green.1']);
  });

  it('stops at a blocking question with no commit, and continues with the plan as edited', async () => {
    const round = { title: 'Sums', acs: ['AC-01'], allow: ['lib/**'] };
    const asks = 'printf "%s\\n" "## Open questions" "- blocking: may I write to src?"';
    const repo = featureWith(
      { [DOC]: featureDoc('add'), [PLAN]: planOf(round) },
      {
        '1.red.1': 'mkdir test; echo "grep -q TAP run-tests.sh" > test/add.test.sh',
        '1.red.2': red('add'),
        '1.green.1': green('add'),
        '1.green.2': asks,
      },
    );
    const { code, stdout } = await tdd(repo);
    expect(stdout).toMatch(
      /round 1, green: BLOCKED: blocking: may I write to src\?\n {2}work kept at refs\/roundfix\//,
    );
    expect(code).toBe(3);
    expect(repo.read('../round-1.red.2')).toContain('passes, but should fail');
    expect(repo.read('../round-1.green.2')).toContain("the round's allowlist is lib/**, and the turn changed src/add");
    expect(landedSubjects(repo)).toEqual([]);

    repo.write({ [PLAN]: planOf({ ...round, allow: ['src/**'] }), '../roles': '' });
    repo.agent(builder({ '1.green': green('add'), '1.simplify': 'rm src/add' }));
    expect(await tdd(repo)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('the simplify turn was dropped'),
    });
    expect(repo.notes('roles')).toEqual(['1.green.1', '1.simplify.1']);
    expect(landedSubjects(repo)).toEqual([
      'docs: update the feature maths',
      'R1: Sums',
      'docs: record round 1 of maths',
    ]);
  });

  it('refuses a feature doc or a plan that could lose a criterion', async () => {
    const repo = featureWith({}, {});
    for (const [files, message] of [
      [{ [DOC]: '# Maths\n\nSomething.\n' }, 'no acceptance criteria'],
      [{ [DOC]: `${featureDoc('add')}- [ ] AC-01: again\n` }, 'maths.md:6: duplicate id AC-01'],
      [
        { [DOC]: featureDoc('add', 'halve'), [PLAN]: planOf({ title: 'Sums', acs: ['AC-01'] }) },
        'the plan drops AC-02',
      ],
    ]) {
      expect(await tdd(repo.write(files))).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    }
    expect([repo.git('branch', '--format=%(refname:short)'), repo.exists('.roundfix')]).toEqual(['main', false]);
  });
});
