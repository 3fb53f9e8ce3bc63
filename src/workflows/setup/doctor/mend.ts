import { mkdirSync } from 'node:fs';
import { BUILT_IN_AGENTS } from '../../../agents/catalog.ts';
import { agentsFolder } from '../../../agents/launch.ts';
import { lastLines } from '../../../agents/tail.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { runProcess } from '../../../system/process.ts';
import { installSkills } from '../skills/install.ts';
import { checkAgents, installation } from './agents.ts';
import { doctor } from './doctor.ts';
import { examine, type Finding, type Mend, type Patient } from './finding.ts';
import { checkSkills } from './project.ts';

export interface Treatment extends Omit<Finding, 'status'> {
  status: Finding['status'] | 'installed' | 'offered: declined';
}

/** Who decides. Without one, nothing is written. */
export interface Consent {
  agrees(offer: string): Promise<boolean>;
  /** Which agent to install on a machine that has none. */
  choose(agents: string[], suggested: string): Promise<string>;
}

const INSTALL_MS = 20 * 60_000;

/** Runs the doctor's checks, and offers to mend each failure that can be mended. */
export async function setUp(
  invocation: Invocation,
  agent: string | undefined,
  consent?: Consent,
): Promise<Treatment[]> {
  const { findings, patient } = await doctor(invocation, agent);
  const treatments: Treatment[] = [];
  for (const finding of findings) {
    if (!finding.mend || !patient) treatments.push(finding);
    else if (consent)
      treatments.push(await treat(finding, await settleOn(finding, finding.mend, consent), patient, consent));
    else treatments.push({ ...finding, next: `\`roundfix setup --yes\` would ${describe(finding.mend, invocation)}.` });
  }
  return treatments;
}

async function settleOn({ name }: Finding, mend: Mend, consent: Consent): Promise<Mend> {
  if (mend.kind !== 'install' || name === mend.agent) return mend;
  const installable = [...BUILT_IN_AGENTS.keys()].filter(installation);
  return installation(await consent.choose(installable, mend.agent)) ?? mend;
}

async function treat(finding: Finding, mend: Mend, patient: Patient, consent: Consent): Promise<Treatment> {
  const { invocation } = patient;
  if (!(await consent.agrees(`May Roundfix ${describe(mend, invocation)}?`))) {
    return { ...finding, status: 'offered: declined' };
  }
  const after = await examine(finding.name, async () => {
    if (mend.kind === 'skills') {
      installSkills(mend.folders, false);
      return checkSkills(patient);
    }
    await installPackage(mend.npm, invocation);
    const [checked = finding] = await checkAgents(patient, mend.agent);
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
