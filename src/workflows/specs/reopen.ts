import { posix, resolve } from 'node:path';
import { codeSpan } from '../../documents/code-spans.ts';
import { sectionText, withSection } from '../../documents/markdown.ts';
import { findNewestReport } from '../../documents/qa-report.ts';
import { loadSpec, qaTaskOf, type Spec } from '../../documents/spec.ts';
import { findActiveSpec } from '../../documents/spec-location.ts';
import { withStatus } from '../../documents/task.ts';
import { wrapped } from '../../documents/tidy-markdown.ts';
import { encodeText } from '../../system/decode-text.ts';
import { RoundfixError, refusal } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import { shellQuote } from '../../system/text.ts';
import { localDate } from '../../system/time.ts';
import { whileSpecIsIdle } from './spec-lock.ts';
import { openSpecStore } from './spec-store.ts';
import { findStaleGate, isSettled } from './stale-gate.ts';

interface Reopened {
  spec: string;
  task: string;
  /** Relative to the Spec's folder. */
  report: string;
  dependencies: string[];
}

/** Returns a stale QA Task to `pending`, and says in its file which report that invalidates. */
export async function reopenGate(invocation: Invocation, name: string): Promise<Reopened> {
  const store = await openSpecStore(invocation);
  const { layout, source, repository } = store;
  const { slug, folder } = findActiveSpec(layout, name, invocation.cwd);
  return whileSpecIsIdle(store, slug, async () => {
    const spec = await loadSpec(source, folder);
    const stale = await findStaleGate(spec, source, repository);
    if (!stale) throw nothingToReopen(spec);
    const { gate, cause, dependencies } = stale;
    const newest = await findNewestReport(source, folder);
    if (!newest) {
      throw new RoundfixError('preflight', `no QA Report found in ${folder}/qa, so there is none to invalidate`, {
        hint: `Set \`status: pending\` in ${gate.path}.`,
      });
    }
    const report = posix.relative(folder, newest);
    const record = [
      `- Date: ${codeSpan(localDate())}`,
      `- QA Report: ${codeSpan(report)}`,
      wrapped(`- Dependencies ${cause}:`, dependencies.map(codeSpan).join(', '), '  '),
    ];
    const records = [sectionText(gate.text, 'Invalidation', gate.path) ?? [], record].flat().join('\n');
    const text = withSection(withStatus(gate.text, 'pending', gate.path), 'Invalidation', records, gate.path);
    writeAtomic(resolve(layout.root, gate.path), encodeText(text, gate.encoding));
    return { spec: slug, task: gate.id, report, dependencies };
  });
}

function nothingToReopen(spec: Spec): RoundfixError {
  const gate = qaTaskOf(spec);
  const implement = `\`roundfix implement --spec ${shellQuote(spec.slug)}\``;
  if (!gate) return refusal(`Spec "${spec.slug}" has no QA gate`, `Its Tasks can be run with ${implement}.`);
  if (!isSettled(gate)) {
    return refusal(`QA Task "${gate.id}" is not settled: it is ${gate.status}`, `Run it with ${implement}.`);
  }
  const hint = gate.status === 'failed' ? `Run QA again with ${implement}.` : 'Add or reset a Task first.';
  return refusal(`QA Task "${gate.id}" is not stale: no dependency was reset or added since its report`, hint);
}
