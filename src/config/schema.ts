// Defaults, validation, the comments that `init` writes, the JSON Schema and docs/config.md all come from here.
import * as v from 'valibot';
import {
  amount,
  count,
  described,
  duration,
  flag,
  innerPath,
  key,
  list,
  mapping,
  named,
  oneOf,
  outerPath,
  period,
  section,
  template,
  text,
  unset,
  word,
} from './values.ts';

/** Under a dot folder, web servers refuse to serve files and globs match none. */
export const DEFAULT_LOCATION = '~/roundfix-workspaces';

const tuning = {
  model: unset(text, "A model that the agent advertises. Unset: the agent's own default."),
  reasoning_effort: unset(text, "An effort that the agent advertises. Unset: the agent's own default."),
};
const selection = mapping({ runtime: described(word, 'The name of an agent.'), ...tuning });
const profile = mapping({
  preferred: described(selection, 'The agent to try first.'),
  fallbacks: key(list(selection), [], 'Agents to try in turn when it cannot work, each written like `preferred`.'),
  escalate: unset(
    list(selection),
    'Agents that get the work in turn once it has failed, each written like `preferred`.',
  ),
});
const profiles = {
  general: unset(profile, 'The profile for every category that has none of its own.'),
  backend: unset(profile, 'The profile for `backend` Tasks.'),
  frontend: unset(profile, 'The profile for `frontend` Tasks.'),
  data: unset(profile, 'The profile for `data` Tasks.'),
  infra: unset(profile, 'The profile for `infra` Tasks.'),
  docs: unset(profile, 'The profile for `docs` Tasks.'),
  test: unset(profile, 'The profile for `test` Tasks.'),
  chore: unset(profile, 'The profile for `chore` Tasks.'),
  qa: unset(profile, 'The profile for the QA gate.'),
  review: unset(profile, 'The profile for Review Issues.'),
};
const customAgent = mapping({
  command: described(word, 'Starts the agent, through `sh -c`.'),
  protocol: key(
    oneOf('command', 'acp'),
    'command',
    '`command` reads its prompt on stdin, once a turn; `acp` speaks ACP.',
  ),
});

export const configSchema = mapping({
  defaults: section({
    verification: unset(word, 'The repository check, which judges every change. Unset: inferred from the project.'),
    agent: unset(word, 'The agent to use when no flag or profile names one. Unset: the first one installed.'),
    agent_full_access: key(flag, false, "Lift the agent's own sandbox and permission limits."),
    auto_commit: key(flag, true, 'Commit the fixes for Review Issues. `watch.auto_push` needs it.'),
    artifact_dir: key(text, '', "Where Review Issue files and copies of each Run's logs go."),
  }),
  specs: section({
    root: unset(word, 'The folder that holds Specs. Unset: `docs/specs` where that exists, else `specs`.'),
  }),
  verification: section({
    timeout: key(period, '30m', 'The longest that one check may run.'),
    require: key(oneOf('any', 'green', 'verified'), 'any', 'The weakest label that may land: any, green or verified.'),
    checks: key(
      list(mapping({ run: word, paths: v.optional(v.pipe(list(word), v.nonEmpty('a list of one or more globs'))) })),
      [],
      'Checks as `{run, paths}`, in place of the inferred ones. One with `paths` runs only when a file there has changed.',
    ),
    report: unset(innerPath, 'A glob of the JUnit XML files that the checks write, for the names of their tests.'),
    test_paths: key(
      list(word),
      [],
      'Globs of further files that judge the code, beyond the tests that are recognised.',
    ),
    mutants: unset(
      count(0),
      'How many ways to break the new code, listing those that no test notices. Unset: up to 4, until one is noticed.',
    ),
    concurrency: key(count(1), 1, 'How many checks one Run may have going at once.'),
    batch: key(count(1), 1, 'How many waiting Tasks may share one run of the repository check.'),
    repository_at_settlement: key(flag, true, "Run the repository check for every Task, after the Task's own."),
    network: key(flag, true, 'Let checks reach the network. `false` needs a `sandbox`.'),
    tools: key(list(word), [], 'Programs that `doctor` must find on PATH.'),
    autofix: unset(word, "The project's formatter, run on each proposal before it is judged."),
    format: key(text, '', 'A formatter for the documents that Roundfix commits, which it is given as arguments.'),
  }),
  worktree: section({
    concurrency: key(count(1), 2, 'How many Tasks are worked on at once.'),
    location: key(outerPath, DEFAULT_LOCATION, 'Where workspaces are kept, outside the repository.'),
    copy: unset(list(innerPath), 'Ignored files that a workspace needs, by name or pattern, such as `apps/*/.env`.'),
    bootstrap: unset(text, 'A command that prepares a workspace. Unset: installed dependencies are copied in.'),
    bootstrap_timeout: key(period, '10m', 'The longest that the bootstrap, an install or the reset may run.'),
    reset: unset(word, 'A command that runs before each check, such as one that puts a database back.'),
    caches: unset(list(innerPath), 'Build caches that may stay from one check to the next. Unset: inferred.'),
  }),
  sandbox: key(oneOf('none', 'bubblewrap', 'docker'), 'none', 'What confines agents and checks to their workspace.'),
  sandbox_image: unset(word, 'The image that `sandbox: docker` runs.'),
  sandbox_writable: key(list(outerPath), [], 'Further folders that a sandboxed process may write.'),
  agent: section({
    idle_timeout: key(period, '10m', 'End a turn after this much silence. What the agent wrote is still judged.'),
  }),
  agents: key(named(customAgent), {}, 'Agents of your own, by name.'),
  profiles: section(profiles),
  runtimes: key(named(mapping(tuning)), {}, 'The model and effort that go with `defaults.agent`, by agent name.'),
  budget: section({
    enabled: key(flag, true, 'Enforce the limits of this section.'),
    max_run_duration: key(period, '2h', 'The longest that a Run may go on without settling a Task.'),
    max_tokens: unset(count(1), 'End the Run before its next turn once it has used this many tokens.'),
    max_cost_usd: unset(amount, 'End the Run before its next turn once agents report this cost.'),
  }),
  commit: section({
    subject: unset(
      template('type', 'title', 'ticket'),
      "A commit's subject, from {{type}}, {{title}} and the {{ticket}} in the branch's name. Unset: Conventional Commits.",
    ),
    branch: key(
      template('type', 'slug', 'ticket'),
      '{{type}}/{{slug}}',
      'The name of a branch that Roundfix makes, from {{type}}, {{slug}} and {{ticket}}.',
    ),
  }),
  implement: section({
    auto_push: key(flag, false, 'Push the branch after a Clean Run.'),
  }),
  repair: section({
    mode: key(
      oneOf('ask', 'auto-propose', 'off'),
      'ask',
      'What the hook does for a stuck agent: ask, auto-propose or off.',
    ),
    check: unset(word, 'The check that `repair` makes green. Unset: the repository check.'),
  }),
  hook: section({
    judge_on_stop: key(flag, false, "Judge Claude Code's changes when it stops, and send back a rejection or a doubt."),
  }),
  review: section({
    reviewers: unset(list(word), 'The agents that review a change. Unset: those installed.'),
    max_rounds: key(count(1), 3, 'The most rounds of review and fix.'),
  }),
  pre_pr_review: section({
    provider: unset(word, 'One agent to review with where `review.reviewers` is unset, or `none` for no review.'),
  }),
  tdd: section({
    verify_real_deps: unset(word, 'A command that tests against real dependencies instead of mocks.'),
  }),
  review_source: section({
    name: key(
      oneOf('coderabbit', 'copilot', 'gemini', 'bugbot', 'codex', 'greptile', 'humans', 'all'),
      'coderabbit',
      'Whose pull request comments become Review Issues.',
    ),
    include_nitpicks: key(flag, false, 'Take nitpicks as Review Issues too.'),
    request_review: key(flag, false, 'Ask for a review of each head that has none.'),
    request_command: key(word, '@coderabbitai review', 'The comment that asks for it.'),
  }),
  resolve: section({
    batch_size: key(count(1), 3, 'How many Review Issues one agent turn is given.'),
  }),
  watch: section({
    until_clean: key(flag, true, 'Go on, Round after Round, until no Review Issue is left.'),
    max_rounds: key(count(1), 6, 'The most Rounds in one Run.'),
    poll_interval: key(period, '30s', 'How often GitHub is asked.'),
    quiet_period: key(period, '30s', 'How long to wait for late comments once a review has ended.'),
    review_timeout: key(period, '30m', 'The longest wait for a review.'),
    check_grace_period: key(period, '5m', 'The longest wait for a check to appear on a new head.'),
    auto_push: key(flag, true, 'Push the fixes.'),
    push_remote: key(text, '', "The remote to push to. Empty: the branch's upstream."),
    push_branch: key(text, '', "The branch to push to. Empty: the branch's upstream."),
  }),
  delivery: section({
    merge_method: key(
      oneOf('auto', 'squash', 'merge', 'rebase'),
      'auto',
      'How `deliver` merges. `auto`: the first of the others that the repository allows.',
    ),
    merge_unverified: key(flag, false, 'Let `deliver` merge a pull request with an UNVERIFIED or FLAKY commit.'),
  }),
  runs: section({
    max_active: key(count(0), 3, 'The most Runs at once on this machine; 0 for no limit. User config only.'),
  }),
  notify: section({
    enabled: key(flag, true, 'Say when a Run ends.'),
    command: key(text, '', 'The command that says so. Empty: a desktop notification.'),
  }),
  logs: section({
    agent: key(flag, false, "Also keep each agent's output as a plain log."),
  }),
  store: section({
    journal_retention: key(duration, '336h', 'How long `gc` keeps a finished Run; 0 keeps all.'),
  }),
});

export type Scope = 'user' | 'project';
export type Profile = v.InferOutput<typeof profile>;

/** Keys are as in the YAML, durations are milliseconds, and `~` is expanded. */
export type Config = v.InferOutput<typeof configSchema> & {
  /** Where each key that is set came from, as `sources['profiles.qa']` or `sources['watch.max_rounds']`. */
  sources: Record<string, Scope>;
};
