import { mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { CheckLog } from '../../src/gate/check-log.ts';
import { byItem, implement, projectWith } from '../support/implementing.ts';
import { journalOf } from '../support/repairing.ts';

const counted = (name) => `echo x >> "$SCRATCH/${name}"`;
/** Passes once the Task's file is there, except on the `nth` such run, which exits with `code`. */
const failingOnce = (id, code) =>
  `test -f ${id}.txt && ${counted(id)} && { [ $(wc -l < "$SCRATCH/${id}") -gt 1 ] || exit ${code}; }`;

async function verdictsOf(project, ...flags) {
  await implement(project, ...flags);
  const [run] = readdirSync(project.path('.roundfix/runs'));
  const events = journalOf(project, run);
  const settled = events.filter(({ type }) => type === 'item-settled');
  return {
    run,
    events,
    verdicts: Object.fromEntries(settled.map(({ item, label, reason }) => [item, label ?? reason])),
  };
}

describe('samples', () => {
  it('cost an ordinary Task one run of the repository check, even where it is its Verification', async () => {
    const check = counted('repository');
    const project = projectWith(
      {
        own: {},
        same: { verify: check },
        first: { verify: [check, 'test -f first.txt'] },
        idle: { verify: 'true', frontmatter: 'expect: no-change\n' },
      },
      { agent: byItem({ idle: ':' }), config: { defaults: { verification: check }, worktree: { concurrency: 1 } } },
    );
    expect((await verdictsOf(project)).verdicts).toEqual({
      own: 'VERIFIED',
      same: 'GREEN',
      first: 'VERIFIED',
      idle: 'GREEN',
    });
    // The idle Task's status is written into the tree, where a linter may see it.
    expect(project.notes('repository')).toHaveLength(1 + 4);
  });

  it('tell a flake, a temporary failure and a command that cannot run from a red', async () => {
    const project = projectWith(
      {
        flaky: { verify: failingOnce('flaky', 1) },
        busy: { verify: failingOnce('busy', 75) },
        down: { verify: 'test -f down.txt && exit 75' },
        red: { verify: ['echo fine', 'echo broken; false'] },
        built: { verify: ['cp built.txt out.txt', 'test -f out.txt'] },
        missing: { verify: ['false', 'no-such-program --version'] },
        garbled: { verify: 'echo "unclosed' },
        created: { verify: './created.sh' },
      },
      { agent: byItem({ created: 'echo true > created.sh; chmod +x created.sh' }) },
    );
    const { verdicts, events, run } = await verdictsOf(project);
    expect(verdicts).toEqual({
      flaky: 'FLAKY',
      busy: 'VERIFIED',
      down: 'temporary-failure',
      red: 'still-red',
      built: 'VERIFIED',
      missing: 'unrunnable',
      garbled: 'unrunnable',
      created: 'VERIFIED',
    });
    expect(
      project
        .notes('turns')
        .filter((turn) => /^(down|red|missing|garbled)/.test(turn))
        .sort(),
    ).toEqual(['down 1', 'red 1', 'red 2']);
    expect(events).toContainEqual(expect.objectContaining({ item: 'busy', phase: 'command-passed', exclusive: true }));
    const { batch } = events.find(({ type, item }) => type === 'item-started' && item === 'red');
    expect(project.read(`.roundfix/runs/${run}/verification/batch-00${batch}-attempt-1.log`)).toBe('broken\n');
  });

  it('are not taken of a change that is unsafe or empty', async () => {
    const scripts = {
      conflict: "printf '<<<<<<< ours\\na\\n=======\\nb\\n>>>>>>> theirs\\n' > a.txt",
      manual: "printf '```\\n<<<<<<< ours\\n>>>>>>> theirs\\n```\\n' > manual.md",
      outward: 'ln -sfn ../elsewhere out',
      roundabout: 'ln -sfn . here; ln -sfn here/.. up',
      inward: 'mkdir -p deep; ln -sfn ../specs deep/in',
      nested: 'git init -q inner; git -C inner commit -q --allow-empty -m inner',
      nothing: ':',
    };
    const tasks = Object.fromEntries(Object.keys(scripts).map((id) => [id, { verify: 'true' }]));
    const [unsafe, { verdicts }] = ['unsafe-change', await verdictsOf(projectWith(tasks, { agent: byItem(scripts) }))];
    expect(verdicts).toEqual({
      conflict: unsafe,
      manual: 'GREEN',
      outward: unsafe,
      roundabout: unsafe,
      inward: 'GREEN',
      nested: unsafe,
      nothing: 'no-change',
    });
  });

  it('are held to verification.require', async () => {
    const project = projectWith(
      { proven: {}, unproven: { verify: 'true' } },
      { config: { verification: { require: 'verified' } } },
    );
    expect((await verdictsOf(project)).verdicts).toEqual({ proven: 'VERIFIED', unproven: 'below-required' });
  });

  it('let a red repository get no worse', async () => {
    const tap =
      'echo 1..2; echo not ok 1 - old; if [ -e worse.txt ]; then echo not ok 2 - new; else echo ok 2 - new; fi; false';
    const project = projectWith({ harmless: {}, worse: {} }, { config: { defaults: { verification: tap } } });
    expect((await verdictsOf(project, '--allow-red')).verdicts).toEqual({ harmless: 'VERIFIED', worse: 'still-red' });
  });
});

describe("a check's log", () => {
  const written = (stem, chunks) => {
    const log = new CheckLog(stem, 3200);
    for (const chunk of chunks) log.write(Buffer.from(chunk));
    log.close();
    return { path: log.path, text: readFileSync(log.path, 'utf8') };
  };
  const stem = () => join(mkdtempSync(join(process.env.ROUNDFIX_TEST_ROOT, 'log')), 'check');
  const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`);

  it('keeps the head and the tail within its limit', () => {
    const { text } = written(stem(), lines(5000));
    expect(text.length).toBeLessThanOrEqual(3200);
    expect(text).toMatch(/^line 0\n[\s\S]* bytes of output are left out here\]\n/);
    expect(text.endsWith(lines(5000).join('').slice(-100))).toBe(true);
  });

  it('is whole while it fits, and never replaces another', () => {
    const [shared, whole] = [stem(), 'x'.repeat(3000)];
    const [first, second] = [written(shared, [whole]), written(shared, [whole, 'y'.repeat(72)])];
    expect([readFileSync(first.path, 'utf8'), second.text]).toEqual([whole, whole + 'y'.repeat(72)]);
  });
});
