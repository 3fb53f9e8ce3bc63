import { expect, test } from 'vitest';
import { BOTS } from '../support/github/accounts.ts';
import { finding, notice } from '../support/github/bot-comments.ts';
import { reviewedProject } from '../support/github/reviewed-project.ts';

test('asks once for the review of each head, its own or not, and ends Clean on the last', async () => {
  const config = { review_source: { request_review: true }, watch: { check_grace_period: '2m' } };
  const { github, pull, run, start, pushedFiles } = await reviewedProject({ config });
  pull.thread(finding('Fix a.'));
  const later = ['', 'Fix b.', ''];
  github.onComment = () => {
    const title = later.shift();
    if (title) pull.thread(finding(title));
    if (later.length < 2) pull.review('Reviewed.', { commit: github.tip('feature') });
  };
  pull.laggingHead = start;

  const { code, stdout } = await run('watch', '--until-clean');
  expect(stdout).toContain(
    'This Run (Clean after 2 Round(s)): 2 resolved, 0 invalid, 0 duplicated, 0 failed, 0 unresolved.',
  );
  expect([code, pushedFiles()]).toEqual([0, ['a.txt', 'b.txt']]);
  const heads = github.git('rev-list', '--reverse', 'main..feature').split('\n');
  expect(pull.ownComments()).toEqual(
    heads.map((head) => `@coderabbitai review\n\n<!-- roundfix:review-request head=${head} -->`),
  );
});

test('a review that was rate-limited is not Clean, though its check is green', async () => {
  const { github, pull, run } = await reviewedProject();
  github.checks = () => [{ name: 'CodeRabbit', state: 'success', description: 'Review completed' }];
  pull.comment(notice('rate limited'), { author: BOTS.coderabbit });
  expect(await run('watch')).toMatchObject({ code: 3, stdout: expect.stringContaining('ReviewSkipped') });
});
