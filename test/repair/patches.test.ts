import { appendFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { broken, brokenWithoutGit, FIX, fingerprint, repair } from '../support/repairing.ts';

const EVERY_KIND = `${FIX}
printf 'a\\0\\377' > data.bin; printf 'caf\\351' > 'latin 1 é.txt'; : > empty
chmod +x plain.sh; mv tool.sh renamed.sh; ln -s add.js link.js; rm gone.txt; printf 'one\\r\\n2\\r\\n' > dos.txt
rm was-file; mkdir was-file; echo in > was-file/in; rm -r was-folder; echo now > was-folder`;
const FILES = {
  'plain.sh': 'echo\n',
  'tool.sh': '#!/bin/sh\necho tool\n',
  'gone.txt': 'x\n',
  'dos.txt': 'one\r\ntwo\r\n',
  'was-file': 'file\n',
  'was-folder/in': 'folder\n',
};

test.each([
  ['in a repository', broken],
  ['with no repository', brokenWithoutGit],
])('--apply brings binaries, modes, links, renames and line ends, %s', async (_, make) => {
  const [project, byHand] = [make(EVERY_KIND, FILES), make(':', FILES)];
  byHand.sh(EVERY_KIND);
  expect(await repair(project)).toMatchObject({ label: 'VERIFIED' });
  expect((await project.roundfix('repair', '--apply')).code).toBe(0);
  expect(fingerprint(project).replace(/^\w+ commit.*/m, '')).toBe(fingerprint(byHand).replace(/^\w+ commit.*/m, ''));
  expect(project.sh('readlink link.js')).toBe('add.js');
});

test('--apply changes nothing when a touched file, or the patch, has changed since', async () => {
  const long = Array.from({ length: 30 }, (_, line) => `line ${line}\n`).join('');
  const project = broken(`${FIX}; echo end >> long.txt; echo new > new.txt`, { 'long.txt': long });
  const { patch } = await repair(project);
  const edits = {
    'long.txt': "sed 's/line 0/edited far away/' long.txt > t; mv t long.txt",
    'new.txt': 'echo mine > new.txt',
    'add.js': 'chmod +x add.js',
  };
  for (const [file, edit] of Object.entries(edits)) {
    project.sh(edit);
    const before = fingerprint(project);
    const refused = await project.roundfix('repair', '--apply');
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining(`${file} changed`)]);
    expect(fingerprint(project)).toBe(before);
    project.sh('git checkout -q .; rm -f new.txt');
  }
  project.sh(`patch -p1 --dry-run < ${patch}; git apply --check ${patch}`);
  appendFileSync(patch, '\n');
  expect(await repair(project, '--apply')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no longer the one that was judged'),
  });
});

test('--list, --show and --discard manage patches, and a rejected proposal is never applied', async () => {
  const project = broken();
  const { patch } = await repair(project);
  project.agent('echo nope > add.js');
  const { rejected } = await repair(project);

  const { patches } = await repair(project, '--list');
  expect(patches).toMatchObject([
    { patch: rejected, state: 'rejected', label: null },
    { patch, state: 'held', label: 'VERIFIED', files: ['add.js'] },
  ]);
  expect((await project.roundfix('repair', '--show', { cwd: 'test' })).stdout).toContain('+module.exports');
  expect((await project.roundfix('repair', '--show', basename(rejected))).stdout).toContain('+nope');
  expect((await repair(project, '--apply', rejected)).code).toBe(3);
  expect(await repair(project, '--discard')).toMatchObject({ code: 0, outcome: 'discarded', patch });
  expect((await repair(project, '--apply')).code).toBe(3);
  expect(project.git('status', '--porcelain')).toBe('');
});

test.skipIf(process.getuid() === 0)('--apply puts everything back when a write fails half way', async () => {
  const project = broken(`${FIX}; echo new > z/new.txt`, { 'z/old.txt': 'old\n' });
  await repair(project);
  project.sh('chmod 555 z');
  const before = fingerprint(project);
  expect((await project.roundfix('repair', '--apply')).code).toBe(2);
  expect(fingerprint(project)).toBe(before);
  project.sh('chmod 755 z');
  expect((await project.roundfix('repair', '--apply')).code).toBe(0);
});
