import { statSync } from 'node:fs';
import { ifExists } from '../system/files.ts';
import { decodeLine, followsFrom, hashOf } from './line.ts';
import { readLines } from './reader.ts';

export interface ChainCheck {
  /** How many lines are as they were written. */
  records: number;
  /** The first that is not. */
  broken?: { line: number; why: string };
  /** It ends in part of a line, as a crash or a write in progress leaves it. That is no damage. */
  torn: boolean;
}

export function checkChain(journal: string): ChainCheck {
  let [records, hash, read] = [0, '', 0];
  for (const { text, end } of readLines(journal)) {
    const record = decodeLine(text, journal);
    const line = records + 1;
    if (!record || !followsFrom(text, hash)) {
      const moved = record && record.seq !== line;
      const why = moved ? `record ${record.seq} stands where record ${line} should` : 'it does not match its hash';
      return { records, broken: { line, why: record ? why : 'it is no record' }, torn: false };
    }
    [records, hash, read] = [line, hashOf(text), end];
  }
  return { records, torn: read < (ifExists(() => statSync(journal).size) ?? 0) };
}
