import { dirname, relative, resolve } from 'node:path';
import type { JournalRecord } from './events.ts';

// On disk, evidence names its log from the journal's own folder, so that a repository can be moved or copied.

export function withStoredLogs(record: JournalRecord, journal: string): JournalRecord {
  return mapLogs(record, (log) => relative(dirname(journal), resolve(dirname(journal), log)));
}

export function withResolvedLogs(record: JournalRecord, journal: string): JournalRecord {
  return mapLogs(record, (log) => resolve(dirname(journal), log));
}

function mapLogs(record: JournalRecord, map: (log: string) => string): JournalRecord {
  const mapped = <Entry extends { log: string }>(entry: Entry): Entry => ({ ...entry, log: map(entry.log) });
  if ((record.type === 'verdict' || record.type === 'item-settled') && record.evidence) {
    return { ...record, evidence: record.evidence.map(mapped) };
  }
  if (record.type === 'turn-started' && record.feedback) {
    return { ...record, feedback: { ...record.feedback, evidence: record.feedback.evidence.map(mapped) } };
  }
  return record;
}
