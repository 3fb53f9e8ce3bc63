import { readdirSync } from 'node:fs';
import { implement } from '../support/implementing.ts';
import { journalOf, repair } from '../support/repairing.ts';
import { repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';
import { edited } from './projects.ts';

/** A repository of `project` whose agent makes `edits`, then runs `script`. */
function stage(project, { edits = {}, script = '', config = {} }, extra = {}) {
  const settings = { defaults: { verification: project.check }, ...config };
  const scratch = repository({ ...project.files, ...extra, '.roundfixrc.yml': JSON.stringify(settings) });
  Object.assign(scratch.env, project.env, project.path && { PATH: `${project.path()}:${scratch.env.PATH}` });
  const after = edited(project.files, edits);
  const paths = Object.keys(edits);
  scratch.write({
    '../proposal/.gitkeep': '',
    ...Object.fromEntries(paths.map((path) => [`../proposal/${path}`, after[path]])),
  });
  const removals = paths.filter((path) => after[path] === null).map((path) => `rm -f '${path}'`);
  return scratch.agent(['cp -R "$SCRATCH/proposal/." . && rm .gitkeep', ...removals, script].join('\n'));
}

/** The last verdict of the project's one Run, as its label or its reason, and the trees that its checks ran on. */
function verdictIn(scratch, { stdout = '', stderr }) {
  const [run] = scratch.exists('.roundfix/runs') ? readdirSync(scratch.path('.roundfix/runs')) : [];
  if (!run) throw new Error(`no Run was made: ${stderr}`);
  const events = journalOf(scratch, run);
  const verdict = events.findLast(({ type }) => type === 'verdict');
  if (!verdict) throw new Error(`nothing was judged: ${stdout}${stderr}`);
  const runs = events.filter(({ type, command, batch }) => type === 'check' && command && batch > 0);
  return {
    scratch,
    verdict: verdict.label ?? verdict.reason,
    why: verdict.why,
    runs: runs.map(({ corner }) => corner),
    runsOf: (isMeant) => runs.filter(({ command }) => isMeant(command)).map(({ corner }) => corner),
  };
}

export async function viaRepair(project, proposal) {
  const scratch = stage(project, proposal);
  const result = await repair(scratch, '--agent', 'scripted', ...(proposal.flags ?? []));
  return { ...verdictIn(scratch, result), held: result.outcome === 'held' };
}

/** As one Task, whose Verification is the project's check unless `proposal.task` says otherwise. */
export async function viaImplement(project, proposal) {
  const scratch = stage(project, proposal, specFiles({ task_01: { verify: project.check, ...proposal.task } }));
  const result = await implement(
    scratch,
    ...(proposal.allowRed === false ? [] : ['--allow-red']),
    ...(proposal.flags ?? []),
  );
  const landed = scratch.git('log', '--all', '--format=%(trailers:key=Roundfix-Task)').includes('task_01');
  return { ...verdictIn(scratch, result), ...result, landed };
}
