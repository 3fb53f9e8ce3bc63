import { parseDocument } from 'yaml';
import { withLineEndsOf } from '../../documents/line-ends.ts';

/** A config with `hook.judge_on_stop: true`. Its comments stay, and every byte does where it had no such section. */
export function withJudgeOnStop(text: string): string {
  const document = parseDocument(text.replace(/\r\n?/g, '\n'));
  const appended = `${text}${withLineEndsOf(text, `${/[^\n]$/.test(text) ? '\n' : ''}\nhook:\n  judge_on_stop: true\n`)}`;
  if (!document.has('hook') && parseDocument(appended).errors.length === 0) return appended;
  if (document.get('hook') == null) document.delete('hook');
  document.setIn(['hook', 'judge_on_stop'], true);
  return withLineEndsOf(text, document.toString({ lineWidth: 0 }));
}
