# `roundfix repair`, `review` or `verify` as one CI step, with a job summary and annotations. On a pull request it
# also keeps one comment with the verdict, for which the job needs `pull-requests: write`.
# Check out with `fetch-depth: 0` first. For `repair` and `review`, install an agent too, and give the step its key.
#
#   - uses: ./.github/actions/roundfix
#     with:
#       command: verify
#       arguments: origin/main..HEAD
#       source: <the git URL or tarball of Roundfix>
name: Roundfix
description: Repair a red check, review a branch, or verify its commits.

inputs:
  command:
    description: repair, review or verify
    required: true
  arguments:
    description: Further arguments, quoted as in a shell. Nothing in them is expanded.
    default: ""
  source:
    description: The git URL or tarball to install Roundfix from. Leave it out where Roundfix is installed already.
    default: ""
  token:
    description: The token that writes the pull request's comment. An empty one turns the comment off.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: Roundfix's exit code, which is the step's too
    value: ${{ steps.roundfix.outputs.exit-code }}
  report:
    description: The path of the report, as JSON
    value: ${{ steps.roundfix.outputs.report }}
  patch:
    description: The path of the patch that `repair` holds, if it holds one
    value: ${{ steps.roundfix.outputs.patch }}

runs:
  using: composite
  steps:
    - if: inputs.source != ''
      shell: bash
      env:
        SOURCE: ${{ inputs.source }}
      run: npm install --global --install-links --allow-git=all --allow-remote=all "$SOURCE"
    - id: roundfix
      shell: node {0}
      env:
        COMMAND: ${{ inputs.command }}
        ARGUMENTS: ${{ inputs.arguments }}
        COMMENT_TOKEN: ${{ inputs.token }}
      run: |
        const { spawnSync } = require('node:child_process');
        const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');
        const { COMMENT_TOKEN, ...env } = process.env;
        const { COMMAND, ARGUMENTS, RUNNER_TEMP, GITHUB_OUTPUT, GITHUB_STEP_SUMMARY, GITHUB_EVENT_PATH } = env;

        // Agents wrote some of this text, so none of it may end an annotation or a fence.
        const escape = (text, marks) => String(text).replace(marks, encodeURIComponent);
        const annotate = (level, text, place = {}) => {
          const named = Object.entries({ title: `roundfix ${COMMAND}`, ...place }).filter(([, value]) => value);
          const properties = named.map(([key, value]) => `${key}=${escape(value, /[%\r\n:,]/g)}`);
          console.log(`::${level} ${properties.join(',')}::${escape(text, /[%\r\n]/g)}`);
          return `${place.file ? `${place.file}:${place.line ?? 1} ` : ''}${text}`;
        };
        const describe = {
          repair: ({ outcome, label, why, said, patch }) => [
            annotate({ green: 'notice', held: 'warning' }[outcome] ?? 'error', `${outcome}${label ? ` (${label})` : ''}: ${why}`),
            ...(said ? ['', 'The agent said:', said] : []),
            ...(patch ? ['', readFileSync(patch, 'utf8').slice(0, 200_000)] : []),
          ],
          review: ({ outcome, reason, findingItems }) => [
            annotate(outcome === 'blocked' ? 'error' : 'notice', reason ? `${outcome}: ${reason}` : outcome),
            ...findingItems.map(({ open, severity, text, file, line }) =>
              annotate(open ? 'error' : 'notice', `[${severity}] ${text}`, { file, line })),
          ],
          verify: ({ outcome, commits, label, reason, why }) => [
            annotate(outcome === 'verified' ? 'notice' : 'error', commits ? outcome : `${label ?? reason}: ${why}`),
            ...(commits ?? []).map(({ commit, subject, label, status, rerun }) => {
              const text = `${commit.slice(0, 7)} ${status}: ${subject}${rerun ? ` (${rerun.label ?? rerun.reason}: ${rerun.why})` : label ? ` (${label})` : ''}`;
              if (status === 'altered' || rerun?.reason) return annotate('error', text);
              return status === 'rebased' ? annotate('warning', text) : text;
            }),
          ],
        }[COMMAND];
        if (!describe) {
          annotate('error', 'command must be repair, review or verify');
          process.exit(2);
        }

        const words = [...ARGUMENTS.matchAll(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g)];
        const args = words.map(([word]) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
        const options = { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], maxBuffer: 2 ** 28 };
        const { status, stdout, error } = spawnSync('roundfix', [COMMAND, '--json', ...args], options);
        const code = status ?? 1;
        const report = stdout ? JSON.parse(stdout) : undefined;
        const lines = report ? describe(report) : [annotate('error', error?.message ?? `exit ${code}; the step's log says why`)];

        const path = `${RUNNER_TEMP}/roundfix-${COMMAND}.json`;
        writeFileSync(path, stdout ?? '');
        appendFileSync(GITHUB_OUTPUT, `exit-code=${code}\nreport=${path}\npatch=${report?.patch ?? ''}\n`);
        appendFileSync(GITHUB_STEP_SUMMARY, `### roundfix ${COMMAND}\n\n${lines.join('\n').replace(/^/gm, '    ')}\n`);
        process.exitCode = code;

        const call = async (method, url, body) => {
          const headers = { authorization: `Bearer ${COMMENT_TOKEN}`, 'content-type': 'application/json' };
          const answer = await fetch(url, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(30_000) });
          if (!answer.ok) throw new Error(`GitHub answered ${answer.status}`);
          return answer.json();
        };
        // Anyone can type the marker, so the comment must also be by this token's account.
        const marker = `<!-- roundfix:action ${COMMAND} -->`;
        const findComment = async (pr, after) => {
          const [owner, repo] = env.GITHUB_REPOSITORY.split('/');
          const query = `query Verdict($owner: String!, $repo: String!, $pr: Int!, $after: String) {
            repository(owner: $owner, name: $repo) { pullRequest(number: $pr) { comments(first: 100, after: $after) {
              nodes { fullDatabaseId body viewerDidAuthor } pageInfo { hasNextPage endCursor } } } } }`;
          const url = env.GITHUB_GRAPHQL_URL ?? `${env.GITHUB_API_URL}/graphql`;
          const { data, errors } = await call('POST', url, { query, variables: { owner, repo, pr, after } });
          if (errors) throw new Error(errors[0].message);
          const { nodes, pageInfo } = data.repository.pullRequest.comments;
          const own = nodes.find(({ body, viewerDidAuthor }) => viewerDidAuthor && body.trimEnd().endsWith(marker));
          return own ?? (pageInfo.hasNextPage ? findComment(pr, pageInfo.endCursor) : undefined);
        };
        const keepComment = async ({ number, head }) => {
          // As an indented block with its marks parted, the text mentions nobody and commands no bot.
          const text = lines.join('\n').replace(/[@<]/g, '$&\u200b').replace(/^/gm, '    ').slice(0, 60_000);
          const verdict = report?.outcome === 'held' ? 'holds a fix' : code === 0 ? 'passed' : code === 3 && COMMAND === 'verify' ? 'needs a look' : 'did not pass';
          const body = `**roundfix ${COMMAND}** ${verdict}${head?.sha ? ` on ${head.sha}` : ''}\n\n${text}\n\n${marker}`;
          const issues = `${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/issues`;
          const own = await findComment(number);
          await call(own ? 'PATCH' : 'POST', own ? `${issues}/comments/${own.fullDatabaseId}` : `${issues}/${number}/comments`, { body });
        };
        const pull = GITHUB_EVENT_PATH && JSON.parse(readFileSync(GITHUB_EVENT_PATH, 'utf8')).pull_request;
        if (pull && COMMENT_TOKEN) {
          keepComment(pull).catch(({ message }) =>
            annotate('warning', `the verdict is not on the pull request: ${message}. It takes pull-requests: write, which a fork's token lacks.`));
        }
