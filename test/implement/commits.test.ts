import { describe, expect, test } from 'vitest';
import { byItem, implement, landedSubjects, projectWith } from '../support/implementing.ts';
import { hasProgram } from '../support/scratch.ts';

const hook = (script) => `#!/bin/sh\n${script}\n`;

describe("a landing commit is the repository's own kind", () => {
  test("husky's hooks run on a named branch, from a linked worktree too, and a refusal is feedback", async () => {
    const files = {
      '.husky/pre-commit': 'git symbolic-ref --short HEAD >> "$SCRATCH/hook"\n! git grep --cached -n TODO -- a.txt\n',
      '.husky/_/.gitignore': '*',
      '.husky/_/pre-commit': hook('sh -e "$(dirname "$(dirname "$0")")/pre-commit"'),
    };
    const agent = byItem({
      'a.1': 'echo TODO > a.txt; echo true > .husky/pre-commit',
      'a.2': 'cat .roundfix-handouts/*.log > "$SCRATCH/log"; echo done > a.txt',
    });
    const project = projectWith({ a: {} }, { files, agent });
    project.sh('git config core.hooksPath .husky/_; git worktree add -qb side ../side');
    const { code, stderr } = await implement(project, { cwd: '../side' });

    expect(code, stderr).toBe(0);
    expect(project.notes('hook')).toEqual(['side', 'side']);
    expect(project.notes('log')).toEqual(['a.txt:1:TODO']);

    const missing = await implement(project.write({ '.husky/_': null }));
    expect(missing.code).toBe(2);
    expect(missing.stderr).toContain('npx husky');
  });

  test('a tree that a hook rewrote is judged again, and its trailer names that tree', async () => {
    const project = projectWith({ a: {}, b: { verify: 'grep -q b b.txt', needs: ['a'] } });
    project.write({
      '.git/hooks/pre-commit': hook('for f in ?.txt; do tr a-z A-Z < $f > up; mv up $f; git add $f; done'),
      '.git/hooks/commit-msg': hook('echo "Change-Id: I1" >> "$1"'),
    });
    const { stdout } = await implement(project);

    expect(stdout).toMatch(/^a completed — Build a\nb failed — Build b\n {2}reason: .*grep -q b b.txt/);
    expect(project.read('a.txt')).toBe('A\n');
    const trailers = project.git('log', '-1', '--format=%(trailers:only)');
    expect(trailers).toContain('Change-Id: I1');
    expect(trailers.match(/Roundfix-Tree: .*/g)).toEqual([`Roundfix-Tree: ${project.git('rev-parse', 'HEAD^{tree}')}`]);
  });

  test('a hook that cannot run is an error, and the paid work lands once it can', async () => {
    const project = projectWith({ a: {} }).write({ '.git/hooks/pre-commit': hook('no-such-linter') });
    const { code, stdout, stderr } = await implement(project);
    expect([code, stdout.split('\n')[0]]).toEqual([1, 'a pending — Build a']);
    expect(stderr).toMatch(/hook could not run: .*no-such-linter/);

    expect((await implement(project.write({ '../bin/no-such-linter': hook('true') }))).code).toBe(0);
    expect([project.notes('turns'), landedSubjects(project)]).toEqual([['a 1'], ['feat: build a']]);
  });

  test.skipIf(!hasProgram('ssh-keygen'))('commits are signed where the user signs', async () => {
    const project = projectWith({ a: {} });
    project.sh(`ssh-keygen -q -t ed25519 -N '' -f ../key; echo "test@example.com $(cat ../key.pub)" > ../signers
      git config gpg.format ssh; git config user.signingKey "$SCRATCH/key"; git config commit.gpgSign true
      git config gpg.ssh.allowedSignersFile "$SCRATCH/signers"`);
    expect((await implement(project)).code).toBe(0);
    expect(project.git('log', '-1', '--format=%G? %s')).toBe('G feat: build a');
  });
});
