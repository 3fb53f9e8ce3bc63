import type { RoundfixError } from '../system/errors.ts';
import { stripControls } from '../system/text.ts';
import { inertInCi } from './ci-commands.ts';

export function errorView(error: RoundfixError, debug: boolean): string {
  const stack = (error.cause instanceof Error ? error.cause : error).stack;
  const refused = error.kind === 'usage' || error.kind === 'preflight';
  return inertInCi(stripControls(`${refused ? refusal(error) : failure(error)}\n${debug ? `\n${stack}\n` : ''}`));
}

function refusal({ kind, located, hint }: RoundfixError): string {
  const block = (title: string, text: string): string => `${title}:\n${text.replace(/^/gm, '  ')}`;
  return [
    'Preflight failed',
    block('Reason', located),
    block('No side effects', 'Nothing was changed.'),
    ...(hint ? [block(kind === 'usage' ? 'Usage' : 'Next action', hint)] : []),
  ].join('\n\n');
}

function failure({ located, hint }: RoundfixError): string {
  return `roundfix: ${located}${hint ? `\n  next: ${hint}` : ''}`;
}
