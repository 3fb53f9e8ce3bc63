import type { InitReport } from '../workflows/setup/init.ts';

export function initView(report: InitReport): string {
  const { status, scope, path, check, ciChecks = [], packageManager, formatter, agents, files } = report;
  const project = [
    `Check: ${check ?? 'none found'}`,
    `Package manager: ${packageManager ?? 'none found'}`,
    ...ciChecks.map((command) => `CI also runs: ${command} (for verification.checks)`),
    ...(formatter ? [`Formatter: ${formatter} (for verification.autofix)`] : []),
  ];
  const detected = [...(scope === 'project' ? project : []), `Agents: ${agents.join(', ') || 'none installed'}`];
  return [
    `Roundfix config ${status}`,
    `Scope: ${scope}`,
    `Path: ${path}`,
    ...(status === 'unchanged' ? [] : detected),
    ...files.map((file) => `${file.status} ${file.path}`),
    `Next: ${nextStep(report)}`,
  ].join('\n');
}

function nextStep({ status, scope, check, agents }: InitReport): string {
  if (status === 'unchanged' || scope === 'user') return 'run `roundfix doctor`';
  if (agents.length === 0) return 'run `roundfix setup` to install an agent, or declare your own under `agents:`';
  if (!check) return 'set defaults.verification to the command that tests this project, then run `roundfix doctor`';
  return 'run `roundfix doctor`, then `roundfix do "<a small job>"`';
}
