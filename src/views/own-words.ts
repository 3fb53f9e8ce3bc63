import { stripControls } from '../system/text.ts';

/** An agent's words under a line of a report. Each line is marked, so that none can pass for one of the report's. */
export function saidLines(words: string | undefined, indent = '  '): string[] {
  if (!words) return [];
  return stripControls(words)
    .split('\n')
    .map((line) => `${indent}> ${line}`.trimEnd());
}
