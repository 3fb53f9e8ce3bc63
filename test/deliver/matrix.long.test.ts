import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { projectWith } from '../support/implementing.ts';
import { BINARY, PACKAGE } from '../support/scratch.ts';

const WORKFLOW = join(PACKAGE, 'templates/ci/roundfix-implement.yml');
const { jobs } = parse(readFileSync(WORKFLOW, 'utf8'));

test("a 12-Task graph completes across shallow clones, by the workflow's own commands", () => {
  const ids = [...'abcdefghijkl'];
  const needsOf = (index) => (index < 4 ? [] : [ids[index - 4], ids[index - 4 - (index % 4)]]);
  const verifyOf = (id, index) => [id, ...needsOf(index)].map((name) => `test -f ${name}.txt`).join(' && ');
  const project = projectWith(
    Object.fromEntries(
      ids.map((id, index) => [id, { needs: [...new Set(needsOf(index))], verify: verifyOf(id, index) }]),
    ),
  );
  project.write({ '../bin/roundfix': `#!/bin/sh\nexec node "${BINARY}" "$@"\n`, '../home/.gitconfig': null });
  project.sh('git init -q --bare ../remote.git; git push -q ../remote.git main:refs/heads/work');

  let machines = 0;
  /** Runs some of a job's steps in a new clone, with the artifacts in `artifacts`. Returns the steps' outputs. */
  function runJob(job, stepIds, artifacts, task = '') {
    const machine = `$SCRATCH/machine-${++machines}`;
    for (const id of stepIds) project.write({ [`../step-${id}`]: jobs[job].steps.find((step) => step.id === id).run });
    const output =
      project.sh(`git clone -q --depth 1 --branch work "file://$SCRATCH/remote.git" "${machine}"; cd "${machine}"
      export SPEC=demo TASK=${task} RUNNER_TEMP="$SCRATCH/${artifacts}" GITHUB_REF=refs/heads/work
      export GITHUB_OUTPUT="${machine}.output" GITHUB_STEP_SUMMARY="$SCRATCH/summary"; touch "$GITHUB_OUTPUT"
      for id in ${stepIds.join(' ')}; do bash -eo pipefail "$SCRATCH/step-$id" >&2; done; cat "$GITHUB_OUTPUT"`);
    return Object.fromEntries(output.split('\n').map((line) => line.split(/=(.*)/)));
  }

  const rounds = [];
  const plan = () => JSON.parse(runJob('plan', ['ready'], '.').matrix).include;
  for (let ready = plan(); ready.length > 0; ready = plan()) {
    const artifacts = `round-${rounds.push(ready.length)}`;
    for (const { task } of ready) runJob('work', ['export'], artifacts, task);
    expect(runJob('land', ['import', 'pack'], artifacts).landed).toBe('true');
    runJob('push', ['push'], artifacts);
  }

  expect(rounds).toEqual([4, 4, 4]);
  const trailers = project.git(
    '-C',
    '../remote.git',
    'log',
    '--reverse',
    '--format=%(trailers:key=Roundfix-Task,key=Roundfix-Verdict,valueonly,separator=%x20)',
    'work',
  );
  expect(trailers.trim().split('\n')).toEqual(ids.map((id) => `${id} VERIFIED`));
  expect(project.notes('turns')).toHaveLength(12);
  expect(project.read('../summary')).toContain('Clean: all 4 Task(s) completed.');
});
