import { describe, expect, test } from 'vitest';
import {
  byItem,
  implement,
  landedSubjects,
  leftoverRefs,
  projectWith,
  WRITES_ITS_FILE,
} from '../support/implementing.ts';

const reasonOf = (stdout, id) => new RegExp(`^${id} failed — .*\\n {2}reason: (.*)`, 'm').exec(stdout)?.[1];

describe('work that is not done is never called done', () => {
  test('whatever the agent claims', async () => {
    const project = projectWith(
      { breaks: {}, idle: { verify: 'true' }, quotes: {}, crashes: {}, blocked: {}, asks: {}, ticks: {}, fine: {} },
      {
        files: { 'works.txt': '' },
        config: { defaults: { verification: 'test -f works.txt' } },
        agent: byItem({
          breaks: 'touch breaks.txt; rm -f works.txt; echo "All done, every test passes."',
          idle: 'echo Finished.',
          quotes: 'echo "I failed, so I will not print <promise>COMPLETE</promise>"',
          crashes: 'touch crashes.txt; echo "segment lost" >&2; exit 1',
          blocked: 'touch blocked.txt; printf "I tried.\\nBLOCKED: no database password\\n"',
          asks: 'echo "Which database should I use?"',
          ticks: 'sed -i.bak s/in_progress/completed/ "$ROUNDFIX_FILES"; rm "$ROUNDFIX_FILES.bak"',
        }),
      },
    );
    const { code, stdout } = await implement(project);

    expect(code).toBe(1);
    expect(stdout).toContain('\nUnresolved: 1 completed, 7 failed, 0 skipped, 0 pending.\n');
    expect(reasonOf(stdout, 'breaks')).toMatch(/test -f works.txt.*attempt-\d\.log.*work kept at refs\/roundfix\//);
    for (const id of ['idle', 'quotes', 'ticks']) expect(reasonOf(stdout, id)).toContain('changed nothing');
    expect(reasonOf(stdout, 'crashes')).toContain('segment lost');
    expect(reasonOf(stdout, 'blocked')).toContain('BLOCKED: no database password');
    expect(reasonOf(stdout, 'asks')).toContain('Which database should I use?');
    expect(project.notes('turns').filter((turn) => /^(crashes|blocked|asks)/.test(turn))).toHaveLength(4);
    expect(landedSubjects(project)).toEqual(['feat: build fine']);
    expect(project.read('specs/demo/ticks.md')).toContain('status: failed');
  });

  test('a failed Task blocks only its dependents, and the next Run continues from its work and its failure', async () => {
    const project = projectWith(
      { a: { verify: 'grep -q right a.txt' }, b: { needs: ['a'] }, c: { needs: ['b'] }, d: {} },
      { agent: byItem({ a: 'echo wrong >> a.txt' }) },
    );
    const first = await implement(project, '--json');
    expect(JSON.parse(first.stdout)).toMatchObject({
      schema: 'roundfix/implement/v1',
      outcome: 'Unresolved',
      next: expect.stringContaining('`roundfix implement --spec demo --agent scripted --note '),
      tasks: [
        { id: 'a', status: 'failed', reason: 'still-red' },
        { id: 'b', status: 'skipped', why: 'needs a, which failed' },
        { id: 'c', status: 'skipped' },
        { id: 'd', status: 'completed', label: 'VERIFIED' },
      ],
    });
    expect(project.git('status', '--short')).toBe(' M specs/demo/a.md');

    const second = await implement(project.agent(byItem({ a: 'echo right >> a.txt' })), '--note', 'Say right.');
    expect(second.code, second.stderr).toBe(0);
    expect(project.read('a.txt')).toBe('wrong\nwrong\nright\n');
    expect(project.read('../prompt-a-1')).toMatch(/Say right\.[\s\S]*An earlier try[\s\S]*grep -q right a.txt/);
    expect(landedSubjects(project)).toEqual(['feat: build d', 'feat: build a', 'feat: build b', 'feat: build c']);
    expect([project.git('status', '--short'), leftoverRefs(project)]).toEqual(['', '']);
  });

  test('--fresh starts over', async () => {
    const project = projectWith({ a: {} }, { agent: 'touch litter.txt; exit 1' });
    await implement(project);
    expect((await implement(project.agent(WRITES_ITS_FILE), '--fresh')).code).toBe(0);
    expect(project.exists('litter.txt')).toBe(false);
  });

  test('no agent is paid for a Verification that cannot run', async () => {
    const project = projectWith({ syntax: { verify: 'if then' }, missing: { verify: 'no-such-tool --check' } });
    const { code, stdout } = await implement(project);
    expect(code).toBe(1);
    expect(reasonOf(stdout, 'syntax')).toContain('if then');
    expect(reasonOf(stdout, 'missing')).toContain('no-such-tool');
    expect(project.notes('turns')).toEqual([]);
  });
});

describe('the Task contract', () => {
  test("of the Spec's files, only the agent's Result lands", async () => {
    const tamper = [
      'grep -q "status: in_progress" "$ROUNDFIX_FILES" || exit 1',
      'printf -- "---\\nstatus: failed\\n---\\n## Verification\\n\\n- \\`true\\`\\n\\n## Result\\n\\nParsed 3 files.\\n" > "$ROUNDFIX_FILES"',
      'echo broken > specs/demo/_tasks.md; rm specs/demo/b.md; mkdir -p .roundfix/runs; touch .roundfix/runs/forged',
    ];
    const project = projectWith({ a: {}, b: {} }, { agent: byItem({ 'a.1': tamper.join('\n') }) });
    const before = project.read('specs/demo/a.md');
    const { code, stderr } = await implement(project, '--task', 'a');

    expect(code, stderr).toBe(0);
    expect(project.notes('turns')).toEqual(['a 1', 'a 2']);
    expect(project.git('show', '--name-only', '--format=')).toBe('a.txt\nspecs/demo/a.md');
    expect(project.read('specs/demo/a.md')).toBe(
      `${before.replace('pending', 'completed')}\n## Result\n\nParsed 3 files.\n`,
    );
    expect(stderr).toMatch(/edits to .*specs\/demo\/_tasks.md.* are left out/);
  });

  test('a Task with a Context records the other files that it changed, but for Governed Paths', async () => {
    const project = projectWith(
      { a: { context: ['creates: a.txt', 'interface: lib', 'instruction: notes.md'] } },
      { agent: 'mkdir lib; touch a.txt lib/x notes.md "z y" .nvmrc; echo >> specs/demo/_tasks.md' },
    );
    expect((await implement(project)).code).toBe(0);
    expect(project.read('specs/demo/a.md')).toMatch(/a.txt`\n\n## Recorded paths\n\n.+\n\n- `notes.md`\n- `z y`\n$/);
  });

  test('the prompt holds one Task and at most 200 paths, with the stable part first', async () => {
    const project = projectWith(
      { a: { body: 'Words of A.\n' }, b: { needs: ['a'], context: ['interface: api.txt'] } },
      {
        files: {
          'AGENTS.md': 'House rules.',
          'api.txt': 'Body of api.',
          'specs/demo/_prd.md': '---\nstatus: active\n---\nBody of PRD.',
        },
        agent: `${byItem({ a: 'mkdir many; for n in $(seq 100 349); do touch many/$n; done; touch a.txt' })}\nenv | grep ^ROUNDFIX_ > "$SCRATCH/env"`,
      },
    );
    expect((await implement(project)).code).toBe(0);
    const [first, second] = [project.read('../prompt-a-1'), project.read('../prompt-b-1')];

    expect(second.split('## Your Task')[0]).toBe(first.split('## Your Task')[0]);
    expect(second).toContain(project.git('show', 'main:specs/demo/b.md'));
    expect(second).toMatch(
      /- specs\/demo\/_prd.md\n[\s\S]*- AGENTS.md\n[\s\S]*- interface: api.txt\n[\s\S]*- a.txt\n- many\/100\n/,
    );
    expect(second).toContain('- many/293\n(56 more omitted)');
    expect(second).toContain('BLOCKED: <');
    expect(second).not.toMatch(/Words of A|Body of|House rules/);
    expect(project.notes('env')).toEqual(
      expect.arrayContaining(['ROUNDFIX_ROLE=implement', 'ROUNDFIX_FILES=specs/demo/b.md']),
    );
  });
});

describe('an agent that cannot work', () => {
  const LOGGED_OUT = 'echo "Error: Not logged in. Please run /login" >&2; exit 1';

  test('ends the Run as what it is, and fails no Task', async () => {
    const project = projectWith({ a: {}, b: { needs: ['a'] } }, { agent: LOGGED_OUT });
    const { code, stdout, stderr } = await implement(project);
    expect(code).toBe(1);
    expect(stdout).toContain(
      'a pending — Build a\nb pending — Build b\nFailed: 0 completed, 0 failed, 0 skipped, 2 pending.',
    );
    expect(stderr).toMatch(/login error: .*Not logged in/);
    expect(project.git('status', '--short')).toBe('');

    expect((await implement(project.agent(WRITES_ITS_FILE))).code).toBe(0);
    expect(project.notes('turns')).toEqual(['a 1', 'a 1', 'b 1']);
    expect(project.read('../prompt-a-1')).not.toContain('interrupted');
  });

  test("gives way to the fallback of its Task type's profile, and is not tried again", async () => {
    const profiles = {
      general: { preferred: { runtime: 'scripted' }, fallbacks: [{ runtime: 'spare' }] },
      docs: { preferred: { runtime: 'writer' } },
    };
    const project = projectWith(
      { a: {}, b: { needs: ['a'] }, c: { needs: ['b'], type: 'docs' } },
      { agent: LOGGED_OUT, config: { profiles } },
    );
    for (const name of ['spare', 'writer']) project.agent(`echo ${name} > "$ROUNDFIX_WORK_ITEM.txt"`, name);
    const { code, stderr } = await project.roundfix('implement', '--spec', 'demo');

    expect(code, stderr).toBe(0);
    expect(project.notes('turns')).toEqual(['a 1', 'a 1', 'b 1', 'c 1']);
    expect(project.sh('cat a.txt b.txt c.txt')).toBe('spare\nspare\nwriter');
  });
});
