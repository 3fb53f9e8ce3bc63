import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ActionsRunner } from '../support/actions-runner.ts';
import { MAINTAINER } from '../support/github/accounts.ts';
import { OBEDIENT } from '../support/github/reviewed-project.ts';
import { startGitHub } from '../support/github/server.ts';
import { programsOf } from '../support/npm.ts';
import { hasProgram, repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';
import { upstream } from '../support/upstream.ts';

// Each project's check needs a dependency, which comes from a file in the repository so that no registry is asked.

const NODE_PROJECT = {
  'package.json': JSON.stringify({ scripts: { test: 'prover' }, devDependencies: { prover: 'file:prover-1.0.0.tgz' } }),
  '../prover/package.json': JSON.stringify({ name: 'prover', version: '1.0.0', bin: 'prover.sh' }),
  '../prover/prover.sh': '#!/bin/sh\necho proved >> "$SCRATCH/checks"\n',
  '.gitignore': 'node_modules\n',
};
const PACK = 'npm pack --silent ../prover';
const WHEEL = 'prover-1.0-py3-none-any.whl';
const PROJECTS = {
  npm: { files: NODE_PROJECT, lock: `${PACK}; npm install --package-lock-only` },
  pnpm: { files: NODE_PROJECT, lock: `${PACK}; "$PNPM" install --lockfile-only` },
  python: {
    files: {
      'requirements.txt': `./${WHEEL}\n`,
      'test_app.py':
        'import unittest, prover\nclass App(unittest.TestCase):\n  def test_it(self): self.assertTrue(prover.prove())\n',
      '.gitignore': '__pycache__\n',
      '../wheel/prover.py':
        "import os\ndef prove():\n  with open(os.environ['SCRATCH'] + '/checks', 'a') as f: return f.write('proved\\n')\n",
      '../wheel/prover-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: prover\nVersion: 1.0\n',
      '../wheel/prover-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      '../wheel/prover-1.0.dist-info/RECORD': '',
    },
    lock: `python3 -m zipfile -c ${WHEEL} ../wheel/*`,
    // As people write it, for a virtual environment that is active.
    defaults: { verification: 'python3 -m unittest' },
    skip: !hasProgram('python3'),
  },
};

const CLAUDE = `#!/bin/sh
case $* in *--input-format*) exit;; esac
cat > /dev/null; echo "$0" >> "$SCRATCH/agents"; echo done > "$ROUNDFIX_WORK_ITEM.txt"
${OBEDIENT}
echo '{"type":"result","subtype":"success","result":"Done."}'`;

const STAND_INS = {
  '../claude': CLAUDE,
  // The two packages of the registry are stood in for. Each distinct install of Roundfix is made once, and then copied.
  '../bin/npm': `#!/bin/sh
for last; do :; done
case $1:$last in
  install:@anthropic-ai/claude-code) exec ln -s "$SCRATCH/claude" "$npm_config_prefix/bin/claude" ;;
  install:pnpm) exec ln -s "$PNPM" "$npm_config_prefix/bin/pnpm" ;;
  install:git+*)
    kept="$INSTALLS/$(echo "$@" | cksum)"
    [ -d "$kept" ] || PATH=\${PATH##*:} npm "$@" --prefix "$kept" || exit
    exec cp -RP "$kept/." "$npm_config_prefix" ;;
esac
PATH=\${PATH##*:} exec npm "$@"`,
  '../bin/gh': '#!/bin/sh\necho "$*" >> "$SCRATCH/gh"',
  // A container has the image's programs, and none that the job installed.
  '../bin/docker': `#!/bin/sh
until [ "$1" = tools:1 ]; do case $1 in --workdir) cd "$2" ;; --entrypoint) entry=$2 ;; esac; shift; done; shift
PATH="$SCRATCH/image:\${PATH##*:}" GITHUB_PATH= exec $entry "$@"`,
};

let source = null;
let PNPM = null;
beforeAll(() => {
  source = upstream();
  PNPM = `${programsOf('pnpm@9')}/pnpm`;
});

test.skipIf(!hasProgram('actionlint'))('the workflows pass actionlint, which does not know `queue` yet', async () => {
  const project = repository();
  await project.roundfix('init', '--ci');
  expect(project.sh(`actionlint -ignore 'unexpected key "queue"'`)).toBe('');
});

describe.each(Object.entries(PROJECTS))('in a fresh clone of a %s project', (_, { files, lock, defaults, skip }) => {
  /** A project on GitHub with the workflows that `init --ci` writes, and a branch `feature`. */
  async function withWorkflow(name, github) {
    const watch = { poll_interval: '10ms', check_grace_period: '1ms' };
    const project = repository({ ...files, ...STAND_INS, '.roundfixrc.yml': JSON.stringify({ watch, defaults }) });
    Object.assign(project.env, { PNPM, INSTALLS: source.outside, npm_config_offline: 'true', PIP_NO_INDEX: '1' });
    // As npm 12 has it.
    project.env.npm_config_allow_git = 'none';
    project.sh(`${lock}; mkdir ../image; cp ../claude ../image; ln -s "$PNPM" ../image/pnpm`);
    expect((await project.roundfix('init', '--ci')).code).toBe(0);
    project.commit('ci').git('switch', '-qc', 'feature');
    const server = await startGitHub(project.commit('feat: spec', specFiles({ a: {} })));
    const context = {
      github: { ...github, token: server.token, event: { repository: { default_branch: 'main' } } },
      vars: { ROUNDFIX_SOURCE: `git+file://${source.dir}`, ROUNDFIX_IMAGE: 'tools:1' },
      secrets: { ANTHROPIC_API_KEY: 'dummy-key' },
      inputs: { spec: 'demo' },
    };
    const { GH_TOKEN: _token, ...env } = project.env;
    Object.assign(env, { GITHUB_SERVER_URL: server.url, GITHUB_EVENT_PATH: project.path('../event.json') });
    const workflow = parse(project.read(`.github/workflows/roundfix-${name}.yml`));
    return { project, server, workflow, runner: new ActionsRunner(project, workflow, context, env) };
  }

  test.skipIf(skip)("the address workflow pushes a fix that the image's agent made", async () => {
    const { project, server, workflow, runner } = await withWorkflow('address', { ref: 'refs/pull/1/merge' });
    server.checks = () => [{ name: 'test', conclusion: 'success' }];
    const review = server
      .openPullRequest({ head: 'feature' })
      .review('Fix b.', { author: MAINTAINER, state: 'CHANGES_REQUESTED' });
    const event = { action: 'submitted', pull_request: { number: 1 }, review: { id: review.databaseId } };
    project.write({ '../event.json': JSON.stringify(event) });

    await runner.runJob('address');
    expect(server.git('diff', '--name-only', 'feature~', 'feature')).toMatch(/^b\.txt$/m);
    expect(project.notes('checks')).toContain('proved');
    expect(project.notes('agents')).toEqual([project.path('../image/claude')]);
    expect(workflow.jobs.address.concurrency.queue).toBe('max');
  });

  test.skipIf(skip)('the implement workflow lands a Task, and starts the next round', async () => {
    const { project, server, runner } = await withWorkflow('implement', {
      ref: 'refs/heads/feature',
      ref_name: 'feature',
    });
    const [matrix] = JSON.parse((await runner.runJob('plan')).matrix).include;
    await runner.runJob('work', { matrix, strategy: { 'job-index': 0 } });
    expect(await runner.runJob('land')).toEqual({ landed: 'true' });
    await runner.runJob('push');

    expect(server.git('log', '-1', '--format=%B', 'feature')).toContain('Roundfix-Verdict: VERIFIED');
    expect(project.notes('checks')).toContain('proved');
    expect(project.notes('gh')).toEqual([expect.stringContaining('--ref feature --raw-field spec=demo')]);
  });
});
