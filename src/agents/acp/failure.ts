import { RequestError } from '@agentclientprotocol/sdk';
import { toRoundfixError } from '../../system/errors.ts';
import { isRecord } from '../../system/is-record.ts';
import { errorEnding, faultEnding } from '../faults.ts';
import { at, numberAt, textAt } from '../fields.ts';
import { NotOffered } from '../offer.ts';
import { exitEnding } from '../one-shot.ts';
import type { FaultKind, TurnEnding } from '../session.ts';
import { AUTH_REQUIRED } from './authenticate.ts';
import type { Connection } from './connection.ts';

/** The names that Claude and Codex give their errors. */
const NAMED = new Map<unknown, FaultKind>([
  ['authentication_failed', 'login'],
  ['billing_error', 'quota'],
  ['rate_limit', 'rate-limit'],
  ['server_error', 'service'],
  ['overloaded', 'service'],
  ['model_not_found', 'selection'],
  ['unauthorized', 'login'],
  ['usageLimitExceeded', 'quota'],
  ['contextWindowExceeded', 'context'],
  ['serverOverloaded', 'service'],
  ['internalServerError', 'service'],
]);

/** What it means that a request to the agent was rejected with `error`. */
export async function failureEnding(agent: string, error: unknown, connection?: Connection): Promise<TurnEnding> {
  if (error instanceof NotOffered) return faultEnding(agent, 'selection', error.message);
  if (error instanceof RequestError) return refusalEnding(agent, error);
  try {
    if (!connection?.hasExited) throw error;
    return exitEnding(agent, (await connection.child.exited).code, connection.stderr.text, true);
  } catch (cause) {
    return faultEnding(agent, 'spawn', toRoundfixError(cause).message);
  }
}

function refusalEnding(agent: string, { code, message, data }: RequestError): TurnEnding {
  const detail = (isRecord(data) ? (textAt(data, 'message') ?? textAt(data, 'details')) : textAt(data)) ?? '';
  const said = [message, message.includes(detail) ? '' : detail].filter(Boolean).join(': ');
  const named = NAMED.get(at(data, 'errorKind') ?? at(data, 'codexErrorInfo'));
  return errorEnding(agent, said.replace(/^Internal error: /, ''), {
    kind: named ?? (code === AUTH_REQUIRED ? 'login' : undefined),
    // Gemini passes on the HTTP status as its code.
    status: code > 0 ? code : numberAt(data, 'statusCode'),
  });
}
