import { BUILT_IN_AGENTS } from '../../../agents/catalog.ts';
import { findProfile, selectionsOf, usableAgents } from '../../../agents/profiles.ts';
import type { Selection } from '../../../agents/session.ts';
import { type Proof, proveAll } from '../proof.ts';
import { type Diagnosis, type DoctorRequest, failed, type Mend, ok, skipped } from './diagnosis.ts';

/** A line for each agent that a Run would use, or for the one `named`; installed ones that none would are skipped. */
export async function checkAgents(request: DoctorRequest, named: string | undefined): Promise<Diagnosis[]> {
  const { invocation, project, config } = request;
  const usable = usableAgents(config, invocation.env);
  const selections = named === undefined ? selectionsInUse(request, usable) : [{ agent: named }];
  if (selections.length === 0) {
    const next = 'Run `roundfix setup` to install one, or declare your own under `agents:` in .roundfixrc.yml.';
    const [first = ''] = BUILT_IN_AGENTS.keys();
    return [{ name: 'agents', ...failed('no coding agent is installed', next, installation(first)) }];
  }
  const proofs = await proveAll(selections, { invocation, config, root: project?.repository.root ?? invocation.cwd });
  const used = new Set(proofs.map(({ selection }) => selection.agent));
  const worst = [...used].flatMap((name) => {
    const own = proofs.filter(({ selection }) => selection.agent === name);
    return own.find(({ status }) => status !== 'ok') ?? own.slice(0, 1);
  });
  const idle = named === undefined ? usable.filter((name) => !used.has(name)) : [];
  return [
    ...worst.map(diagnosisOf),
    ...idle.map((name) => ({
      name,
      ...skipped(`no profile uses this agent; \`roundfix doctor --agent ${name}\` tests it`),
    })),
  ];
}

function selectionsInUse({ config }: DoctorRequest, usable: string[]): Selection[] {
  const profiled = Object.values(config.profiles).flatMap((profile) => (profile ? selectionsOf(profile) : []));
  const byDefault = findProfile(config, 'general') ? [] : usable.slice(0, 1);
  // Someone who declares an agent means to name it with --agent.
  const named = [...byDefault, ...(config.review.reviewers ?? []), ...Object.keys(config.agents)];
  const others = named.filter((agent) => !profiled.some((selection) => selection.agent === agent));
  return [...profiled, ...others.map((agent) => ({ agent }))];
}

function diagnosisOf({ selection: { agent: name }, status, detail, next }: Proof): Diagnosis {
  if (status === 'ok') return { name, ...ok(detail) };
  return { name, ...failed(detail, next, status === 'absent' ? installation(name) : undefined) };
}

export function installation(agent: string): Mend | undefined {
  const npm = BUILT_IN_AGENTS.get(agent)?.npm;
  return npm === undefined ? undefined : { kind: 'install', agent, npm };
}
