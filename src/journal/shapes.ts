import * as v from 'valibot';
import type { JournalRecord } from './events.ts';

const [text, number] = [v.string(), v.number()];
const evidence = v.array(v.object({ command: text, log: text }));

// Only what readers cannot do without. Any other field may come and go, and any word may be one of a later version's.
const NEEDED: Partial<Record<JournalRecord['type'], v.ObjectEntries>> = {
  'run-started': { run: text, kind: text, target: text, scope: text, owner: v.object({ host: text, token: text }) },
  'run-ended': { outcome: text },
  planned: { items: v.array(v.object({ item: text, title: text, needs: v.array(text) })) },
  'item-started': { item: text, title: text, batch: number, kind: text },
  'agent-selected': { item: text, agent: text, index: number },
  'turn-started': { item: text, attempt: number, agent: text, feedback: v.optional(v.object({ why: text, evidence })) },
  'turn-ended': { item: text, attempt: number, agent: text, ending: text, answer: text, usage: v.object({}) },
  pinned: { item: text, snapshot: text },
  activity: { item: text, summary: text },
  check: { item: text, phase: text, corner: text },
  'check-output': { item: text, line: text },
  verdict: { item: text, attempt: number, why: text, evidence: v.optional(evidence) },
  'item-settled': { item: text, status: text, evidence: v.optional(evidence) },
  integrated: { branch: text, commit: text },
  note: { text },
  job: { job: v.object({ id: text, title: text, request: text, base: text, followUps: v.array(text) }) },
  answered: { item: text, text },
  'queue-started': { specs: v.array(v.object({ slug: text, requires: v.array(text) })), limits: v.object({}) },
  'finding-progress': { finding: text, progress: v.object({}) },
};

const ENVELOPE = v.object({ seq: number, time: text, type: text });
const SHAPES = new Map<unknown, v.GenericSchema>(
  Object.entries(NEEDED).map(([type, fields]) => [type, v.object({ ...ENVELOPE.entries, ...fields })]),
);

/** A record of a type that this version does not know needs only its envelope. */
export function isJournalRecord(parsed: { type?: unknown }): parsed is JournalRecord {
  return v.is(SHAPES.get(parsed.type) ?? ENVELOPE, parsed);
}
