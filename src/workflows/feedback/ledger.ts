import { ledgerFile, type Progress } from '../../journal/ledger.ts';
import { readJournal } from '../../journal/reader.ts';
import { JournalWriter } from '../../journal/writer.ts';

/**
 * How far each finding of a pull request has come, from Run to Run. It is kept apart from the Review Issue files,
 * which people edit and commit: nothing in those can make Roundfix push a commit or call something fixed.
 */
export class Ledger {
  private readonly journal: JournalWriter;
  private readonly findings = new Map<string, Progress>();

  constructor(stateDir: string, pr: number) {
    const path = ledgerFile(stateDir, pr);
    this.journal = new JournalWriter(path);
    for (const record of readJournal(path)) {
      if (record.type === 'finding-progress') this.findings.set(record.finding, record.progress);
    }
  }

  get(finding: string): Progress {
    return this.findings.get(finding) ?? {};
  }

  update(finding: string, change: Progress): void {
    const progress = { ...this.get(finding), ...change };
    this.journal.append({ type: 'finding-progress', finding, progress });
    this.journal.close();
    this.findings.set(finding, progress);
  }
}
