/** Where a document or a section states its status: `Status: Draft`, in bold or not, or the line under `## Status`. */
export interface StatusLine {
  index: number;
  /** What stands before the status on its line. */
  label: string;
  status: string;
}

const LABEL = /^(?:#{1,6} |[-*>] )?[*_]{0,2}status[*_]{0,2}\s?:[*_]{0,2}\s*/i;

export function findStatus(lines: readonly string[], from: number, to: number): StatusLine | undefined {
  for (let index = from; index < to; index++) {
    const line = lines[index] ?? '';
    if (/^\s*(?:```|~~~)/.test(line)) return undefined;
    const label = LABEL.exec(line)?.[0];
    if (label !== undefined && line.length > label.length) return { index, label, status: line.slice(label.length) };
    if (label === undefined && !/^#{1,6} \W*status\W*$/i.test(line)) continue;
    const next = lines.findIndex((text, at) => at > index && text !== '');
    const status = lines[next] ?? '#';
    if (status.startsWith('#')) return undefined;
    const own = LABEL.exec(status)?.[0] ?? '';
    return { index: next, label: own, status: status.slice(own.length) };
  }
  return undefined;
}

/** `written`, a line with its end, with the status Done in the letter case of the old one. */
export function asDone(written: string, { label, status }: StatusLine): string {
  return `${label}${status === status.toLowerCase() ? 'done' : 'Done'}${written.slice(written.trimEnd().length)}`;
}
