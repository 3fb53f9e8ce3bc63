import { startGitHub } from './github/server.ts';
import { WRITES_ITS_FILE } from './implementing.ts';
import { repository } from './scratch.ts';
import { specFiles } from './spec-files.ts';

const ALL_OPERATIONS = 'implement, commit, push, pull_request, merge';

export function authorization(slug, operations = ALL_OPERATIONS) {
  const fields = `status: approved\ngranted: 2026-01-05\naction: deliver it\nconsuming: ${slug}\npaths: []\noperations: [${operations}]`;
  return { [`specs/${slug}/_authorization.md`]: `---\n${fields}\n---\n` };
}

/** An authorized Spec with one Task, whose id is its slug. */
export function deliverable(slug, { requires = [], task = {} } = {}) {
  return { ...specFiles({ [slug]: task }, { slug, manifest: `requires: [${requires}]\n` }), ...authorization(slug) };
}

/** An agent that implements with `work`, and reviews with `verdict`. */
export function implementsAndReviews(work = WRITES_ITS_FILE, verdict = 'echo APPROVED') {
  return `if [ "$ROUNDFIX_ROLE" = review ]; then\n${verdict}\nelse\n${work}\nfi`;
}

/** A repository that is pushed to a GitHub on which every commit passes CI. */
export async function readyToDeliver(files, { agent = implementsAndReviews(), config } = {}) {
  const settings = { watch: { poll_interval: '20ms', check_grace_period: '50ms' }, ...config };
  const project = repository({ ...files, '.roundfixrc.yml': JSON.stringify(settings) }).agent(agent);
  const github = await startGitHub(project);
  github.checks = () => [{ name: 'test', conclusion: 'success' }];
  return { project, github };
}

export const deliver = (project, ...args) => project.roundfix('deliver', 'start', '--foreground', ...args);
export const resume = (project) => project.roundfix('deliver', 'resume', '--foreground');

/** The status rows, as `<slug> <stage> <blocker>`. */
export function stagesIn(stdout) {
  const rows = stdout.split('\n').filter((line) => line.includes('\t'));
  return rows.map((line) => line.split('\t').slice(0, 3).join(' '));
}
