import { judgeQaReport } from '../../../documents/qa-eligibility.ts';
import { findNewestReport } from '../../../documents/qa-report.ts';
import { qaTaskOf, type Spec, type Task } from '../../../documents/spec.ts';
import { resolveCommit } from '../../../git/commits.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { shellQuote } from '../../../system/text.ts';
import type { SpecStore } from '../spec-store.ts';
import { findStaleGate, staleGateRefusal } from '../stale-gate.ts';
import type { QaStamps } from './stamps.ts';

/** A person's decision to archive despite failed or missing QA. */
export interface QaOverride {
  approval: string;
  reason: string;
}

/** Refuses a Spec that is not finished. For one that is, says what its PRD should record. */
export async function requireClosure(
  store: SpecStore,
  spec: Spec,
  override: QaOverride | undefined,
): Promise<QaStamps> {
  const { source, repository } = store;
  const gate = qaTaskOf(spec);
  const slug = shellQuote(spec.slug);
  const open = spec.tasks.find((task) => task !== gate && task.status !== 'completed');
  if (open) throw unfinished(open, `Finish it with \`roundfix implement --spec ${slug}\`.`);

  const report = spec.qa.kind === 'declined' ? undefined : await findNewestReport(source, spec.folder);
  const judgement = await judgeQaReport(source, report);
  const hint = `Run QA with \`roundfix implement --spec ${slug}\`, or record an exception: \`roundfix archive ${slug} --qa-override --approval <source> --reason <text>\`.`;
  const refusal = async (): Promise<RoundfixError | undefined> => {
    if (gate && gate.status !== 'completed') return unfinished(gate, hint, report && judgement.refusal);
    if (judgement.refusal && (gate || report)) {
      return new RoundfixError('preflight', `no passing QA verdict: ${judgement.refusal}`, { hint });
    }
    const stale = await findStaleGate(spec, source, repository);
    return stale && staleGateRefusal(spec, stale);
  };
  const refused = await refusal();
  if (!override) {
    if (refused) throw refused;
    return judgement.unproven.length > 0 ? { unproven: judgement.unproven } : {};
  }
  if (!refused) throw needlessOverride(spec.slug);
  const { outcome, refusal: why = '' } = judgement;
  return {
    qa_override: true,
    qa_override_approval: override.approval,
    qa_override_reason: override.reason,
    qa_override_qa_outcome: outcome === 'unreadable' ? why.replace(`${spec.folder}/`, '') : outcome,
    qa_override_qa_task_status: gate?.status === 'completed' ? undefined : gate?.status,
    qa_override_revision: (repository && (await resolveCommit(repository.objects, 'HEAD'))) ?? 'unknown',
  };
}

export function needlessOverride(slug: string): RoundfixError {
  return new RoundfixError('preflight', `Spec "${slug}" can be archived as it is, so --qa-override is refused`, {
    hint: `Run \`roundfix archive ${shellQuote(slug)}\`.`,
  });
}

function unfinished({ id, status }: Task, hint: string, qaRefusal?: string): RoundfixError {
  const also = qaRefusal ? `; no passing QA verdict: ${qaRefusal}` : '';
  const message = `Task "${id}" is "${status}"; archive requires every Task to be "completed"${also}`;
  return new RoundfixError('preflight', message, { hint });
}
