import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { blockingQuestion, readBuilderReport, summaryOf } from '../../src/documents/tdd/builder-report.ts';
import { cites, readCriteria, tickCriteria } from '../../src/documents/tdd/feature-doc.ts';
import { readKnownIssues, withIssueStatus, withKnownIssue } from '../../src/documents/tdd/known-issues.ts';
import { planIn, readPlan } from '../../src/documents/tdd/plan.ts';
import { RoundfixError } from '../../src/system/errors.ts';

const criteria = (text) => readCriteria(text, 'doc.md');

describe('a feature doc', () => {
  it('is read as people write it, and ticked after a wrapped sentence', () => {
    const doc = '* [ ] **AC-01**: adds\r\n  two numbers\r\n* [X] ac-2 — 割る\r\n\r\n```\r\n- [ ] AC-01: example\r\n```';
    expect(criteria(doc)).toMatchObject([
      { id: 'AC-01', text: 'adds\ntwo numbers', done: false },
      { id: 'AC-2', done: true },
    ]);
    expect(tickCriteria(doc, new Map([['AC-01', ['a `b`']]]), 'doc.md')).toBe(
      doc.replace('[ ]', '[x]').replace('numbers', 'numbers (tests: `` a `b` ``)'),
    );
  });

  it.each([
    ['- [ ] AC-01: a\n- AC-02: b', 'AC-02 has no checkbox'],
    ['## Acceptance Criteria\n- [ ] AC-01: a\n- [ ] b', 'has no id'],
    ['- [ ] AC-01: a\n- [x] ac-1: b', 'duplicate id'],
  ])('%j is refused', (doc, message) => expect(() => criteria(doc)).toThrow(message));

  it('is cited by any spelling of an id, and by no other id', () => {
    expect(['AC-01 adds', 'test_ac_1_adds', 'TestAC01Adds'].filter((name) => !cites(name, 'AC-01'))).toEqual([]);
    expect(['AC-010', 'AC-11', 'AC-1.2', 'AC-01b', 'mac 1'].filter((name) => cites(name, 'AC-01'))).toEqual([]);
  });
});

it.each([
  ['rounds: []', 'no rounds'],
  ['rounds: [{acs: [AC-01]}]', 'no title'],
  ['rounds: [{title: a, acs: [AC-01, AC-09]}]', 'has no AC-09'],
  ['rounds: [{title: a, acs: [AC-01]}, {title: b, acs: [AC-01]}]', 'planned twice'],
  ['rounds: [{title: a, acs: [AC-01], denny: [x]}]', 'unknown key "denny"'],
  ['rounds: [{title: a, acs: [AC-01], allow: {a: b}}]', 'not a list'],
])('the plan %s is refused', (yaml, message) => {
  expect(() => readPlan(`---\n${yaml}\n---\n`, 'plan.md', criteria('- [ ] AC-01: a\n- [x] AC-02: b'))).toThrow(message);
});

describe('a plan', () => {
  const read = (text) => readPlan(text, 'plan.md', criteria('- [ ] AC-01: a'));
  const rounds = 'rounds:\n  - title: a\n    acs: [ac-1]\n';

  it.each([
    `---\n${rounds}---\n`,
    `Here it is.\n\n\`\`\`markdown\n---\nfeature: x\n${rounds}---\n\`\`\`\n\nShall I start?`,
    `Here it is.\r\n\`\`\`yaml\r\n${rounds}\`\`\`\r\nShall I start?`,
    `Here it is.\n${rounds}`,
    '{"rounds": [{"title": "a", "acs": ["AC-01"]}]}',
  ])('is found in the answer %j', (answer) => {
    expect(read(planIn(answer))).toMatchObject({ rounds: [{ title: 'a', acs: ['AC-01'] }], notes: '' });
  });

  it('denies the exceptions of its allowlist', () => {
    const [round] = read(`---\n${rounds}    allow: [./src, '!src/core']\n---\n`).rounds;
    expect(round).toMatchObject({ allow: ['src'], deny: ['src/core'] });
  });

  it('is refused with a reason, or else holds the criterion once', () => {
    const piece = fc.constantFrom(
      rounds,
      '---\n',
      '```\n',
      '  - title: b\n',
      '    acs: AC-01\n',
      '    deny: ',
      '[',
      '*a',
      '\n',
    );
    const property = fc.property(fc.array(fc.oneof(piece, piece, piece, fc.string())), (pieces) => {
      try {
        return (
          read(planIn(pieces.join('')) ?? '')
            .rounds.flatMap(({ acs }) => acs)
            .join() === 'AC-01'
        );
      } catch (error) {
        return error instanceof RoundfixError;
      }
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

describe("a builder's report", () => {
  it.each([
    ['## Open questions\n- blocking: which database?', true],
    ['**Open questions for parent:**\n1. [BLOCKING] which database?', true],
    ['## 6. Open questions for the parent\n- No ADR covers rounding (blocking)', true],
    ['Open questions:\n- Which database?\n  - Blocking: yes', true],
    ['### Open questions (blocking)\n- Which database?', true],
    ['## Open questions\n### Blocking\n- Which database?', true],
    ['**Blocking question:** which database?', true],
    ['BLOCKED: which database?\n\n## Summary\nNothing yet.\n## Open questions\nsee above', true],
    ['```markdown\n## Open questions\n- blocking: no database is named.\n```', true],
    ['## Test run\n```\nBLOCKED: by CORS\n```', false],
    ['Open questions:\n- Rename it?\n  - Blocking: no', false],
    ['Open questions:\n- Rename it? (blocking: false)', false],
    ['### Open questions (blocking)\nNone.', false],
    ['Open questions (blocking or not): none', false],
    ['## Open questions\n- Should it use blocking I/O? This is not a blocker.', false],
    ['## Open questions\nThere are no blocking questions.', false],
    ['## Open questions\n- not blocking: rename it?', false],
    ['## Open questions\n- Non-blocking: rename it?', false],
    ['Open questions: none blocking', false],
    ['## Open questions\n- Blocking: none', false],
    ['## Summary\nRemoved a blocking call.\n## Open questions\nnone', false],
  ])('%j blocks: %s', (answer, blocks) =>
    expect(blockingQuestion(readBuilderReport(answer)) !== undefined).toBe(blocks),
  );

  it('tells what is absent from what is unknown', () => {
    const report = readBuilderReport('New packages: none');
    expect([summaryOf(report, 'new packages'), summaryOf(report, 'public types')]).toEqual(['none', 'not reported']);
  });
});

it("numbers a known issue after the file's own, and changes only its status", () => {
  const text = withKnownIssue('## #7 old\r\n\r\nStatus: open\r\n', 'new', 'Seen.');
  expect(readKnownIssues(withIssueStatus(text, 8, 'fixed'))).toMatchObject([
    { number: 7, status: 'open', text: expect.not.stringContaining('#8') },
    { number: 8, title: 'new', status: 'fixed' },
  ]);
});

it('ticks any criteria that it can read, and otherwise refuses with a reason', () => {
  const piece = fc.constantFrom(
    '\n- [ ] AC-1: ',
    '\n  - [ ] AC-2 ',
    '\n',
    '\r\n',
    '  ',
    'text',
    '```',
    '## ',
    'Status: ',
    '#1 ',
  );
  const property = fc.property(fc.array(piece, { size: 'max', maxLength: 12 }), (pieces) => {
    const text = pieces.join('');
    let ids = [];
    try {
      readKnownIssues(text);
      blockingQuestion(readBuilderReport(text));
      ids = criteria(text).map(({ id }) => id);
    } catch (error) {
      return error instanceof RoundfixError;
    }
    const ticked = criteria(tickCriteria(text, new Map(ids.map((id) => [id, ['t']])), 'doc.md'));
    return ticked.length === ids.length && ticked.every(({ done }) => done);
  });
  fc.assert(property, { seed: 11, numRuns: 300 });
});
