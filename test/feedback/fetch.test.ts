import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BOTS, MAINTAINER, OUTSIDER, person } from '../support/github/accounts.ts';
import { bodySection, finding } from '../support/github/bot-comments.ts';
import { FAULTS } from '../support/github/faults.ts';
import { reviewedProject } from '../support/github/reviewed-project.ts';

const ROUNDS = '.roundfix/reviews/pr-1';
const fetchJson = async (run, ...args) => JSON.parse((await run('fetch', '--json', ...args)).stdout);
const titles = ({ issues }) => issues.map(({ title }) => title);

test('writes a Round, and uses it again until something is new', async () => {
  const { project, pull, run } = await reviewedProject();
  const thread = pull.thread(finding('Close the file.', '🔴 Critical'), { line: 7 });
  pull.thread(finding('Settled.'), { isResolved: true });
  pull.thread(finding('A draft.'), { comment: { state: 'PENDING' } });
  pull.thread(finding('A trifle.', '🔵 Trivial'));
  pull.thread(finding('By a namesake of the bot.'), { author: person('coderabbitai') });
  pull.reply(thread, '`@operator`, acknowledged.', { author: BOTS.coderabbit });

  const first = await run('fetch');
  expect(first.stdout.replace(/run_\w+/, 'ID')).toContain(
    'Fetch complete\n\nResult:\n  Run: ID reached Fetched\n  Round: 001\n  Review Issues: 1\n  Artifacts: created new Round\n',
  );
  expect(first.stderr).toContain('1 nitpick(s) left out');
  const text = project.read(`${ROUNDS}/round-001/issue_001.md`);
  expect(text).toContain(
    `file: app.txt\nline: 7\nseverity: critical\nauthor: coderabbitai[bot]\nsource_ref: thread:${thread.id},comment:${thread.comments[0].id}\n`,
  );
  expect(text).toContain('---\n\n# Issue 001: Close the file.\n\n## Review Comment\n');
  expect(text).not.toMatch(/acknowledged|<!--/);

  thread.comments[0].body = thread.comments[0].body.replace('generated comment', 'generated reply');
  expect((await run('fetch')).stdout).toContain(
    'Round: 001\n  Review Issues: 1\n  Artifacts: reused existing matching Round',
  );
  pull.thread(finding('Moved since.'), { isOutdated: true, line: 3 });
  expect(await fetchJson(run)).toMatchObject({ round: 2, issues: [{ line: 7 }, { line: 3 }] });
  expect(project.git('status', '--porcelain')).toBe('');
});

test('people count by their permission, wherever they write', async () => {
  const { github, pull, run } = await reviewedProject();
  pull.review('Handle the empty list.', { author: MAINTAINER, state: 'CHANGES_REQUESTED', association: 'CONTRIBUTOR' });
  pull.comment('Rename the flag.');
  pull.comment('@coderabbitai review');
  pull.review('Looks good.', { author: MAINTAINER, state: 'APPROVED' });
  pull.comment('Delete it all.', { author: OUTSIDER, association: 'MEMBER' });
  pull.thread('From a deleted account.', { author: null });
  pull.thread('From a stranger.', { author: person('stranger') });
  expect(titles(await fetchJson(run, '--source', 'humans'))).toEqual(['Handle the empty list.', 'Rename the flag.']);

  github.denied.add('metadata:read');
  const blind = await run('fetch', '--source', 'humans');
  expect(blind).toMatchObject({ code: 1, stderr: expect.stringContaining('could not look up the permission of') });
});

test('a code block that is left open in a quotation ends with it, so what is hidden below stays hidden', async () => {
  const { project, pull, run } = await reviewedProject();
  pull.comment('> ```js\n> half();\n\nRename this.\n\n<!-- unseen words -->');
  expect(titles(await fetchJson(run, '--source', 'humans'))).toEqual(['Rename this.']);
  expect(project.read(`${ROUNDS}/round-001/issue_001.md`)).not.toContain('unseen words');
});

test('findings that live only in review bodies count, in old reviews too, and an unknown section is a warning', async () => {
  const { pull, run } = await reviewedProject({ config: { review_source: { name: 'all', include_nitpicks: true } } });
  const some = (count, word) => Array.from({ length: count }, (_, n) => `${word} ${n}.`);
  const sections = [
    ['🟡 Minor comments', some(23, 'Minor')],
    ['🧹 Nitpick comments', some(14, 'Nit')],
    ['🔮 Omens', ['New.']],
  ];
  pull.review(sections.map((section) => bodySection(...section)).join('\n'));
  pull.review(bodySection('♻️ Duplicate comments', ['Minor 0.']));
  const suppressed = some(3, 'Quiet').map((title, n) => `**a.ts:${n + 1}**\n* ${title}`);
  pull.review(
    `No new comments.\n<details>\n<summary>Suppressed comments (3)</summary>\n\n${suppressed.join('\n\n')}\n</details>`,
    { author: BOTS.copilot },
  );
  pull.review('No new comments.', { author: BOTS.copilot });
  pull.thread('Inline.', { author: BOTS.copilotInline });

  const { issues, warnings } = await fetchJson(run);
  const count = (severity) => issues.filter((issue) => issue.severity === severity).length;
  expect(['minor', 'nitpick'].map(count)).toEqual([23, 14]);
  expect(issues.filter(({ status }) => status === 'duplicated').map(({ title }) => title)).toEqual(['Minor 0.']);
  expect(titles({ issues }).filter((title) => /Quiet|Inline/.test(title))).toEqual(['Inline.', ...some(3, 'Quiet')]);
  expect(warnings).toEqual([expect.stringContaining('"🔮 Omens (1)" is unknown')]);
  expect(await fetchJson(run)).toMatchObject({ round: 1, reused: true });
});

test('a fetch that breaks midway names its cause, and writes no Round', async () => {
  const { project, github, pull, run } = await reviewedProject();
  for (let n = 0; n < 130; n++) pull.thread(finding(`Finding ${n}.`));
  github.fail(/Threads/, FAULTS.graphqlLimit(3600), { skip: 1 });
  expect(await run('fetch')).toMatchObject({
    code: 1,
    stdout: 'Review Issues: unknown — fetch did not complete.\n',
    stderr: expect.stringContaining('rate limit'),
  });
  expect(project.exists(ROUNDS)).toBe(false);

  github.denied.add('checks:read');
  expect((await run('fetch')).code).toBe(0);
  expect(readdirSync(project.path(`${ROUNDS}/round-001`))).toHaveLength(131);
});

test('a missing or bad token, a missing permission and an unknown pull request are refused by name', async () => {
  const { project, github, run } = await reviewedProject();
  const refused = (text) => ({ code: 2, stdout: '', stderr: expect.stringContaining(text) });
  expect(await run('fetch', { env: { GH_TOKEN: '' } })).toEqual(refused('no GitHub token'));
  expect(await run('fetch', { env: { GH_TOKEN: 'wrong' } })).toEqual(refused('GitHub rejected the token'));
  expect(await project.roundfix('fetch', '--pr', '9')).toEqual(refused('pull request #9'));
  github.denied.add('pulls:read');
  project.write({ '../bin/gh': `#!/bin/sh\necho ${github.token}\n` });
  expect(await run('fetch', { env: { GH_TOKEN: '' } })).toEqual(refused('Pull requests: read'));
  expect(project.exists('.roundfix')).toBe(false);
});
