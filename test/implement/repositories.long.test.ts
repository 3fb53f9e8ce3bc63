import { describe, expect, test } from 'vitest';
import { implement, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { hasProgram } from '../support/scratch.ts';

const files = { 'lib/kept.txt': 'one\ntwo\n' };
const CLONE =
  'git commit -q --allow-empty -m second; git config uploadpack.allowFilter true; mv ../project ../origin; cd ..; git clone -q';

/** The Task needs a file of the repository's, and the user's checkout must end clean and sound. */
async function expectToLand(project) {
  const { code, stdout, stderr } = await implement(project);
  expect([code, stdout.split('\n')[0]], stderr).toEqual([0, 'a completed — Build a']);
  expect(project.git('show', 'HEAD:a.txt')).toBe('a');
  expect(project.git('status', '--short', '--branch')).toBe('## feat/demo');
  expect(project.git('fsck', '--no-dangling')).toBe('');
}

describe('a Spec runs in a repository as it comes', () => {
  test.each([
    ['shallow', `${CLONE} --depth 1 "file://$PWD/origin" project`],
    [
      'a partial clone',
      `${CLONE} --filter=blob:none --sparse "file://$PWD/origin" project; git -C project sparse-checkout set specs`,
    ],
    ["borrowing another's objects", `${CLONE} --shared origin project`],
    ['sparse', 'git sparse-checkout set --sparse-index specs'],
    ['on a detached HEAD', 'git switch -q --detach'],
    [
      'with a split index of version 4',
      'git config core.splitIndex true; git update-index --split-index --index-version 4',
    ],
    ['with SHA-256', 'rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm initial'],
    ['with its git directory elsewhere', 'git init -q --separate-git-dir ../store.git'],
    ['that stashes and refuses to fast-forward by habit', 'git config merge.autoStash true; git config merge.ff false'],
  ])('%s', async (_name, arrange) => {
    const project = projectWith({ a: { verify: 'test -f a.txt && grep -q two lib/kept.txt' } }, { files });
    project.sh(arrange);
    await expectToLand(project);
  });

  test('with autocrlf, through a failure and its rerun', async () => {
    const project = projectWith({ a: {} }, { files, agent: 'exit 1' });
    project.sh('git config core.autocrlf true; rm -r lib specs; git checkout -q .');
    await implement(project);
    expect(project.read('specs/demo/a.md')).toContain('status: failed\r\n');
    await expectToLand(project.agent(WRITES_ITS_FILE));
    expect(project.git('show', '--numstat', '--format=')).toBe('1\t0\ta.txt\n1\t1\tspecs/demo/a.md');
  });

  test('with a submodule, which the checks can read', async () => {
    const project = projectWith({ a: { verify: 'test -f a.txt && test -f vendor/inner.txt' } });
    project.sh(`git init -q ../inner; (cd ../inner; touch inner.txt; git add -A; git commit -qm inner)
      git -c protocol.file.allow=always submodule -q add ../inner vendor; git commit -qm vendor`);
    await expectToLand(project);
  });

  test.skipIf(!hasProgram('git-lfs'))(
    'with LFS, whose files are whole for checks and pointers in commits',
    async () => {
      const project = projectWith(
        { a: { verify: 'test "$(cat old.bin new.bin)" = oldnew' } },
        { agent: `printf new > new.bin; ${WRITES_ITS_FILE}` },
      );
      project.sh(
        "git lfs install --local; git lfs track '*.bin'; printf old > old.bin; git add -A; git commit -qm large",
      );
      await expectToLand(project);
      expect([project.read('new.bin'), project.git('show', 'HEAD:new.bin')]).toEqual([
        'new',
        expect.stringContaining('oid sha256:'),
      ]);
    },
  );
});

test.each([
  ['a folder that is no repository', 'rm -rf .git', /git init/],
  [
    'a branch of that name with other work',
    'git switch -qc feat/demo; git commit -q --allow-empty -m other; git switch -q main',
    /git switch feat\/demo/,
  ],
  ['a branch that is in the way of the new one', 'git branch feat', /--branch/],
])('%s is refused with the fix', async (_name, arrange, fix) => {
  const project = projectWith({ a: {} });
  project.sh(arrange);
  expect(await implement(project)).toMatchObject({ code: 2, stderr: expect.stringMatching(fix) });
});
