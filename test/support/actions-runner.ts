import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';

/** Runs a workflow's jobs as a hosted runner would: each on a machine with an empty HOME and nothing installed. */
export class ActionsRunner {
  machines = 0;

  /** `context` holds `github`, `vars`, `secrets` and `inputs`; `env` is what every machine has besides. */
  constructor(scratch, workflow, context, env) {
    Object.assign(this, { scratch, workflow, context, env });
  }

  /** Runs the steps in order, and gives the job's outputs. A step that fails throws, with what it printed. */
  async runJob(name, more = {}) {
    const { scratch, workflow } = this;
    const job = workflow.jobs[name];
    const machine = join(scratch.outside, `machine-${++this.machines}`);
    const [cwd, temp, home, prefix] = ['work', 'temp', 'home', 'prefix'].map((folder) => join(machine, folder));
    for (const folder of [cwd, temp, home, prefix]) mkdirSync(folder, { recursive: true });
    const context = { ...this.context, ...more, runner: { temp }, steps: {} };
    const { ref, ref_name } = context.github;
    const files = {
      GITHUB_OUTPUT: `${machine}/output`,
      GITHUB_PATH: `${machine}/path`,
      GITHUB_STEP_SUMMARY: `${machine}/summary`,
    };
    const base = {
      ...this.env,
      ...files,
      CI: 'true',
      GITHUB_ACTIONS: 'true',
      GITHUB_REF: ref,
      GITHUB_REF_NAME: ref_name,
    };
    Object.assign(base, {
      HOME: home,
      RUNNER_TEMP: temp,
      npm_config_prefix: prefix,
      PATH: `${prefix}/bin:${base.PATH}`,
    });

    for (const step of job.steps) {
      if (step.if && !evaluate(step.if.replace(/^\$\{\{|\}\}$/g, ''), context)) continue;
      if (step.uses) {
        this.use(step.uses.replace(/@.*/, ''), expand(step.with, context), { cwd, ref });
        continue;
      }
      scratch.write({ [files.GITHUB_OUTPUT]: '', [files.GITHUB_PATH]: '' });
      const env = { ...base, ...expand({ ...workflow.env, ...step.env }, context) };
      const flags = step.shell === 'bash' ? ['-eo', 'pipefail'] : ['-e'];
      await promisify(execFile)('bash', [...flags, '-c', step.run], { cwd, env }).catch(({ stdout, stderr }) => {
        throw new Error(`${name}: ${step.name ?? step.run}\n${stdout}${stderr}`);
      });
      const linesOf = (file) => scratch.read(file).split('\n').filter(Boolean);
      context.steps[step.id] = {
        outputs: Object.fromEntries(linesOf(files.GITHUB_OUTPUT).map((line) => line.split(/=(.*)/))),
      };
      base.PATH = [...linesOf(files.GITHUB_PATH), base.PATH].join(':');
    }
    return expand(job.outputs, context);
  }

  use(action, inputs, { cwd, ref }) {
    const { scratch } = this;
    const artifacts = join(scratch.outside, 'artifacts');
    if (action === 'actions/checkout') {
      const branch = (inputs.ref ?? ref).replace('refs/heads/', '');
      const depth = inputs['fetch-depth'] === '0' ? [] : ['--depth=1'];
      scratch.git('clone', '-q', ...depth, '--branch', branch, `file://${scratch.outside}/remote.git`, cwd);
    } else if (action === 'actions/upload-artifact') {
      const name = statSync(inputs.path).isFile() ? basename(inputs.path) : '';
      cpSync(inputs.path, join(artifacts, inputs.name, name), { recursive: true });
    } else if (action === 'actions/download-artifact') {
      const wanted = (name) => name.startsWith(inputs.name ?? inputs.pattern.replace('*', ''));
      for (const name of existsSync(artifacts) ? readdirSync(artifacts).filter(wanted) : [])
        cpSync(join(artifacts, name), inputs.path, { recursive: true });
    } else if (action !== 'actions/setup-node') throw new Error(`no stand-in for ${action}`);
  }
}

/** The expressions in our workflows are JavaScript too, but for the hyphens in names. */
function evaluate(expression, context) {
  const scope = { ...context, cancelled: () => false, failure: () => false };
  const source = expression.replace(/\.(\w+-[\w-]+)/g, "['$1']");
  return new Function(...Object.keys(scope), `return ${source}`)(...Object.values(scope));
}

function expand(values = {}, context = {}) {
  const fill = (text) =>
    String(text).replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression, context) ?? '');
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, fill(value)]));
}
