import { describe, expect, test } from 'vitest';
import {
  byItem,
  implement,
  landedSubjects,
  leftoverRefs,
  projectWith,
  WRITES_ITS_FILE,
  waitFor,
} from '../support/implementing.ts';

const settled = (id) => `grep -q '"item-settled","item":"${id}"' "$SCRATCH"/project/.roundfix/runs/*/journal.jsonl`;

describe('implement lands judged work', () => {
  test('one commit for each Task, on a new branch, at the cost of one repository check each', async () => {
    const project = projectWith(
      { a: { title: 'Add the parser' }, b: { needs: ['a'], type: 'docs', verify: ['test -f a.txt', 'test -f b.txt'] } },
      {
        agent: `test "$ROUNDFIX_WORK_ITEM" = a || test -f a.txt || exit 1\n${WRITES_ITS_FILE}`,
        config: { defaults: { verification: 'echo ran >> "$SCRATCH/checks"' } },
      },
    );
    const { code, stdout, stderr } = await implement(project);

    expect(stdout, stderr).toBe(
      'a completed — Add the parser\nb completed — Build b\nClean: all 2 Task(s) completed.\nTokens: none reported by 2 prompt(s); cost not reported\n',
    );
    expect(code).toBe(0);
    expect(stderr).toContain('created and switched to branch feat/demo');
    expect(landedSubjects(project)).toEqual(['feat: add the parser', 'docs: build b']);
    expect(project.git('log', '-1', '--format=%(trailers:only,unfold)')).toContain(
      `Roundfix-Spec: demo\nRoundfix-Task: b\nRoundfix-Verdict: VERIFIED\nRoundfix-Tree: ${project.git('rev-parse', 'HEAD^{tree}')}`,
    );
    expect(project.git('show', '--name-only', '--format=')).toBe('b.txt\nspecs/demo/b.md');
    expect(project.read('specs/demo/b.md')).toContain('status: completed');
    expect(project.notes('checks')).toHaveLength(3);
    expect([project.git('status', '--short'), leftoverRefs(project)]).toEqual(['', '']);

    expect(await implement(project)).toMatchObject({
      code: 0,
      stdout: 'All 2 Task(s) already completed; no Run was created.\n',
    });
  });

  test('a failure gets one feedback turn, which names a log inside the workspace and does not quote it', async () => {
    const project = projectWith(
      {
        a: { verify: 'echo "miss""ing piece"; grep -q right a.txt' },
        quiet: { verify: 'test -f quiet.txt > out.log' },
      },
      {
        agent: byItem({
          'a.1': 'echo wrong > a.txt',
          'a.2': 'cat "$(grep -o ".roundfix-handouts/[a-z0-9.-]*log" "$PROMPT")" > "$SCRATCH/log"; echo right >> a.txt',
          'quiet.1': 'touch other.txt',
        }),
      },
    );
    expect((await implement(project)).code).toBe(0);
    expect(project.notes('turns').sort()).toEqual(['a 1', 'a 2', 'quiet 1', 'quiet 2']);
    expect(project.read('a.txt')).toBe('wrong\nright\n');
    expect(project.notes('log')).toEqual(['missing piece']);
    expect(project.read('../prompt-a-2')).toContain('# Build a');
    expect(project.read('../prompt-a-2')).not.toContain('missing piece');
    expect(project.read('../prompt-quiet-2')).toMatch(/printed nothing.*sends its output to `out.log`/);
  });

  test('deletions, renames, binaries, modes and the commits that an agent made, under a path with spaces', async () => {
    const agent = `rm gone.txt; git mv old.txt "new name.txt"; git commit -qam mine; printf '\\0\\377\\1' > blob.bin; chmod +x tool`;
    const files = { 'gone.txt': 'x', 'old.txt': 'y', tool: 'z' };
    const project = projectWith({ a: { verify: 'test -f blob.bin' } }, { agent, files, name: 'my project' });
    const { code, stderr } = await implement(project, { cwd: 'specs' });

    expect(code, stderr).toBe(0);
    expect(landedSubjects(project)).toEqual(['feat: build a']);
    expect(project.sh('ls; od -An -tx1 blob.bin; test -x tool')).toBe('blob.bin\nnew name.txt\nspecs\ntool\n 00 ff 01');
  });

  test('labels say what was proven, and a named file that was never touched is flagged', async () => {
    const project = projectWith(
      {
        green: { verify: 'true', context: ['creates: promised.txt'] },
        still: { verify: 'true', frontmatter: 'expect: no-change\n' },
      },
      { agent: byItem({ still: 'true' }) },
    );
    const { code, stdout } = await implement(project);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^green completed — Build green\n {2}note: GREEN: .+\n {2}note: the Task names promised.txt, which its commit does not touch\nstill completed/,
    );
  });
});

describe('Tasks that run side by side', () => {
  test('a conflict goes back to its agent without using the feedback turn', async () => {
    const second = `if grep -q '<<<<' shared.txt; then printf 'a\\n' > shared.txt; touch merged; else ${waitFor(settled('a'))}; echo b > shared.txt; fi`;
    const project = projectWith(
      { a: { verify: 'grep -q a shared.txt' }, b: { verify: 'grep -q b shared.txt' } },
      {
        files: { 'shared.txt': '-\n' },
        agent: byItem({
          a: `${waitFor('grep -q b "$SCRATCH/turns"')}; echo a > shared.txt`,
          'b.1': second,
          'b.2': 'echo b >> shared.txt',
        }),
      },
    );
    const { code, stderr } = await implement(project);
    expect(code, stderr).toBe(0);
    expect(project.notes('turns').filter((turn) => turn.startsWith('b'))).toEqual(['b 1', 'b 1', 'b 2']);
    expect(project.read('shared.txt')).toBe('a\nb\n');
  });

  test('conflict markers never land, and the work is kept', async () => {
    const second = `if grep -q '<<<<' shared.txt; then git commit -qam Resolved; else ${waitFor(settled('a'))}; echo b > shared.txt; fi; true`;
    const project = projectWith(
      { a: { verify: 'grep -q a shared.txt' }, b: { verify: 'grep -q b shared.txt' } },
      {
        files: { 'shared.txt': '-\n' },
        agent: byItem({ a: `${waitFor('grep -q b "$SCRATCH/turns"')}; echo a > shared.txt`, b: second }),
      },
    );
    const { code, stdout } = await implement(project);
    expect(code).toBe(1);
    expect(stdout).toMatch(/b failed — Build b\n {2}reason: .*conflict marker.*work kept at refs\/roundfix\//);
    expect(project.read('shared.txt')).toBe('a\n');
  });

  test('the merged tree must pass the Verification of what landed meanwhile', async () => {
    const project = projectWith(
      { a: { verify: 'test -f a.txt && test ! -f b.txt' }, b: {} },
      {
        agent: byItem({
          a: `${waitFor('grep -q b "$SCRATCH/turns"')}; touch a.txt`,
          b: `${waitFor(settled('a'))}; touch b.txt`,
        }),
      },
    );
    const { stdout } = await implement(project);
    expect(stdout).toMatch(/b failed — Build b\n {2}reason: .*test ! -f b.txt/);
    expect(project.exists('b.txt')).toBe(false);
  });

  test('a Task starts as soon as its own needs have landed', async () => {
    const project = projectWith(
      { slow: {}, quick: {}, next: { needs: ['quick'] } },
      { agent: byItem({ slow: `${waitFor(settled('next'))}; touch slow.txt` }) },
    );
    expect((await implement(project)).code).toBe(0);
    expect(landedSubjects(project)).toEqual(['feat: build quick', 'feat: build next', 'feat: build slow']);
  });

  test('Tasks that name one file take turns, and checks keep to their own capacity', async () => {
    const alone = (name) =>
      `mkdir "$SCRATCH/${name}" || echo overlap >> "$SCRATCH/overlaps"; sleep 0.1; rmdir "$SCRATCH/${name}"`;
    const shares = { context: ['interface: list.txt'] };
    const append = `${alone('editing')}; echo "$ROUNDFIX_WORK_ITEM" >> list.txt; ${WRITES_ITS_FILE}`;
    const project = projectWith(
      { a: shares, b: shares, c: {} },
      {
        agent: byItem({ a: append, b: append }),
        config: { worktree: { concurrency: 3 }, defaults: { verification: alone('checking') } },
      },
    );
    expect((await implement(project)).code).toBe(0);
    expect([project.read('list.txt'), project.notes('overlaps')]).toEqual(['a\nb\n', []]);
  });

  test('with room for two checks, a waiting Task is checked on the tree that it will make', async () => {
    const bothAreChecked = waitFor('test "$(wc -l < "$SCRATCH/checks")" -ge 3');
    const verification = `ls *.txt | xargs >> "$SCRATCH/checks"; test -f a.txt || test -f b.txt || exit 0; ${bothAreChecked}`;
    const project = projectWith(
      { a: {}, b: {} },
      { config: { verification: { concurrency: 2 }, defaults: { verification } }, files: { 'x.txt': '' } },
    );
    const { code, stderr } = await implement(project);
    expect(code, stderr).toBe(0);
    expect(project.notes('checks')).toHaveLength(3);
    expect(project.notes('checks')).toContain('a.txt b.txt x.txt');
  });
});
