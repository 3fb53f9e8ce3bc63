import type { Environment } from '../system/process.ts';
import { redactSecrets } from '../system/secrets.ts';
import { stripControls } from '../system/text.ts';
import { shorten } from './shorten.ts';

const LONGEST_SUMMARY = 2400;
const MOST_LINES = 40;
const MOST_TURNS = 4;
const COMMIT_WIDTH = 72;

/** What an agent said over the turns that made one piece of work, safe to show and bounded. Undefined if nothing. */
export function ownWords(answers: readonly string[], env: Environment): string | undefined {
  const distinct = [...new Set(answers.map((answer) => cleanWords(answer, env)).filter(Boolean))];
  const kept = distinct.length > MOST_TURNS ? distinct.toSpliced(1, distinct.length - MOST_TURNS) : distinct;
  const share = (whole: number): number => Math.floor(whole / kept.length);
  return kept.map((text) => shorten(text, share(LONGEST_SUMMARY), share(MOST_LINES))).join('\n\n') || undefined;
}

/** An agent's message, whole, but for control codes, secrets and spare blank lines. */
export function cleanWords(answer: string, env: Environment): string {
  const lines = redactSecrets(stripControls(answer), env).split(/[\n\u2028\u2029]/);
  const text = lines.map((line) => line.trimEnd()).join('\n');
  return text.replace(/\n{3,}/g, '\n\n').trim();
}

/** The words as a paragraph of a commit's body. Quoted, no line of them is a trailer, and none instructs a forge. */
export function commitQuote(words: string): string {
  const width = COMMIT_WIDTH - '> '.length;
  const fitting = new RegExp(`.{1,${width}}(?:\\s|$)|.{${width}}`, 'gu');
  const lines = withoutForgeCommands(words)
    .split('\n')
    .flatMap((line) => line.match(fitting) ?? '');
  return ['The agent said:', ...lines.map((line) => `> ${line}`.trimEnd())].join('\n');
}

/** Text that would otherwise skip CI or close an issue, once it is in a commit or a pull request. */
export function withoutForgeCommands(text: string): string {
  return text
    .replace(/\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]/gi, '($1)')
    .replace(
      /\b((?:clos(?:e[sd]?|ing)|fix(?:e[sd])?|resolve[sd]?):?\s+)(?=[\w./-]*#\d|https?:\S+\/issues\/\d)/gi,
      '$1issue ',
    );
}
