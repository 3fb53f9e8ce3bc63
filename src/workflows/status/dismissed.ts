import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfExists } from '../../system/files.ts';
import type { StatusItem } from './item.ts';

const fileOf = (stateDir: string): string => join(stateDir, 'dismissed.jsonl');
const lineOf = ({ id, stamp }: StatusItem): string => JSON.stringify({ id, stamp });

/** Hides the item until there is news of it. Its branch, patch and kept work stay. */
export function recordDismissal(stateDir: string, item: StatusItem): void {
  const isTorn = /[^\n]$/.test(readIfExists(fileOf(stateDir)) ?? '');
  appendFileSync(fileOf(stateDir), `${isTorn ? '\n' : ''}${lineOf(item)}\n`);
}

export function withoutDismissed(stateDir: string, items: readonly StatusItem[]): StatusItem[] {
  const lines = new Set(readIfExists(fileOf(stateDir))?.match(/\{.*\}/g));
  return items.filter((item) => item.state === 'running' || !lines.has(lineOf(item)));
}
