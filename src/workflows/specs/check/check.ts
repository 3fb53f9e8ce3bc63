import { activeSpecs, findSpec } from '../../../documents/spec-location.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { openSpecStore } from '../spec-store.ts';
import { type Consistency, checkConsistency, type Stage } from './consistency.ts';
import type { Probe } from './probe.ts';

interface CheckRequest {
  /** None means every active Spec. */
  names: readonly string[];
  stage: Stage;
  /** Gaps count as errors. */
  strict: boolean;
  runVerification: boolean;
}

export interface SpecCheck extends Omit<Consistency, 'runnable'> {
  slug: string;
  verification: Probe;
}

export async function checkSpecs(invocation: Invocation, request: CheckRequest): Promise<SpecCheck[]> {
  const store = await openSpecStore(invocation);
  const { layout, config } = store;
  const named = request.names.map((name) => findSpec(layout, name, invocation.cwd));
  const checks: SpecCheck[] = [];
  for (const { slug, folder } of named.length > 0 ? named : activeSpecs(layout)) {
    const { findings, skipped, runnable } = await checkConsistency(store, folder, request.stage);
    invocation.signal.throwIfAborted();
    const prober = request.runVerification ? await import('./probe.ts') : undefined;
    checks.push({
      slug,
      findings: request.strict ? findings.map((finding) => ({ ...finding, severity: 'error' })) : findings,
      skipped,
      verification: (await prober?.probeCommands(invocation, config, runnable)) ?? { executed: false, commands: [] },
    });
  }
  return checks;
}

export function passes({ findings, verification }: SpecCheck): boolean {
  const honest = verification.commands.every(({ verdict }) => verdict === 'honest');
  return honest && findings.every(({ severity }) => severity === 'gap');
}
