import type { StopResult } from '../workflows/runs/stop.ts';
import { stateOf } from './run-list.ts';

const HEADLINES: Record<StopResult['action'], string> = {
  requested: 'Roundfix Stop Request recorded',
  'force-stopped': 'Roundfix Run force-stopped',
  stopped: 'Roundfix Run stopped',
};

export function stopView({ action, run }: StopResult): string {
  const { kind, target } = run.started;
  const subject = /^(spec|pr):/.test(target)
    ? target.replace(/^spec:/, 'Spec: ').replace(/^pr:/, 'PR: #')
    : `Target: ${target}`;
  const next =
    action === 'requested'
      ? `The work in hand settles first. \`roundfix stop ${run.id} --force\` ends it now.`
      : 'Its work is kept. The command that started it continues it.';
  const facts = [`ID: ${run.id}`, `State: ${stateOf(run)}`, `Kind: ${kind}`, subject];
  return [HEADLINES[action], '', 'Run:', ...facts.map((fact) => `  ${fact}`), '', next].join('\n');
}
