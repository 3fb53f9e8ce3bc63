import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { BUILT_IN_AGENTS } from '../../../agents/catalog.ts';
import { agentsFolder, withoutVersion } from '../../../agents/launch.ts';
import { lastLines } from '../../../agents/tail.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { readIfExists, writeAtomic } from '../../../system/files.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { runProcess } from '../../../system/process.ts';
import { installSkills } from '../skills/install.ts';
import { checkAgents, installation } from './agents.ts';
import { type Diagnosis, type DoctorRequest, examine, type Mend } from './diagnosis.ts';
import { doctor } from './doctor.ts';
import { checkSkills } from './project.ts';

export interface SetupFinding extends Omit<Diagnosis, 'status'> {
  status: Diagnosis['status'] | 'installed' | 'offered: declined';
}

/** Who decides. Without one, nothing is written. */
export interface Consent {
  agrees(offer: string): Promise<boolean>;
  /** Which agent to install on a machine that has none. */
  choose(agents: string[], suggested: string): Promise<string>;
}

const Manifest = v.fallback(
  v.pipe(v.string(), v.parseJson(), v.looseObject({ allowScripts: v.optional(v.record(v.string(), v.boolean())) })),
  {},
);
const INSTALL_MS = 20 * 60_000;

/** Runs the doctor's checks, and offers to mend each failure that can be mended. */
export async function setUp(
  invocation: Invocation,
  agent: string | undefined,
  consent?: Consent,
): Promise<SetupFinding[]> {
  const { findings, request } = await doctor(invocation, agent);
  const results: SetupFinding[] = [];
  for (const finding of findings) {
    if (!finding.mend || !request) results.push(finding);
    else if (consent)
      results.push(await mendIfAgreed(finding, await settleOn(finding, finding.mend, consent), request, consent));
    else results.push({ ...finding, next: `\`roundfix setup --yes\` would ${describe(finding.mend, invocation)}.` });
  }
  return results;
}

async function settleOn({ name }: Diagnosis, mend: Mend, consent: Consent): Promise<Mend> {
  if (mend.kind !== 'install' || name === mend.agent) return mend;
  const installable = [...BUILT_IN_AGENTS.keys()].filter(installation);
  return installation(await consent.choose(installable, mend.agent)) ?? mend;
}

async function mendIfAgreed(
  finding: Diagnosis,
  mend: Mend,
  request: DoctorRequest,
  consent: Consent,
): Promise<SetupFinding> {
  const { invocation } = request;
  if (!(await consent.agrees(`May Roundfix ${describe(mend, invocation)}?`))) {
    return { ...finding, status: 'offered: declined' };
  }
  const after = await examine(finding.name, async () => {
    if (mend.kind === 'skills') {
      installSkills(mend.folders, false);
      return checkSkills(request);
    }
    await installPackage(mend.npm, invocation);
    const [checked = finding] = await checkAgents(request, mend.agent);
    return { ...checked, detail: `installed ${mend.npm}; ${checked.detail}` };
  });
  return after.status === 'ok' ? { ...after, status: 'installed' } : after;
}

function describe(mend: Mend, { env }: Invocation): string {
  if (mend.kind === 'install') return `install ${mend.npm} in ${agentsFolder(env)}`;
  return `update the skills in ${mend.folders.join(', ')}`;
}

async function installPackage(npm: string, { env, signal, note }: Invocation): Promise<void> {
  const cwd = agentsFolder(env);
  note(`Installing ${npm}`);
  mkdirSync(cwd, { recursive: true });
  allowScripts(join(cwd, 'package.json'), withoutVersion(npm));
  const args = ['install', '--prefix', cwd, '--save-exact', '--no-audit', '--no-fund', '--loglevel=error', npm];
  const { code, stderr, timedOut } = await runProcess({
    program: 'npm',
    args,
    cwd,
    env,
    signal,
    timeoutMs: INSTALL_MS,
  });
  if (code === 0) return;
  const why = timedOut ? 'it took too long' : lastLines(stderr.toString(), 200).slice(0, 3).join(' ');
  throw new RoundfixError('infrastructure', `npm could not install ${npm}: ${why}`, {
    hint: 'Mend what npm reports, then run `roundfix setup` again.',
  });
}

/** npm 12 runs no install script that the manifest does not allow, and without its own OpenCode is only a stub. */
function allowScripts(path: string, name: string): void {
  const manifest = v.parse(Manifest, readIfExists(path));
  writeAtomic(
    path,
    `${JSON.stringify({ ...manifest, allowScripts: { ...manifest.allowScripts, [name]: true } }, null, 2)}\n`,
  );
}
