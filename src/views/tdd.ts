import { oneLine } from '../system/text.ts';
import type { HandOff } from '../workflows/tdd/hand-off.ts';
import type { RoundReport } from '../workflows/tdd/round.ts';
import type { TddResult } from '../workflows/tdd/tdd.ts';
import { saidLines } from './own-words.ts';

export function tddView(result: TddResult): string {
  const { rounds, handOff } = result;
  return [...rounds.flatMap(roundLines), ...(handOff ? handOffLines(handOff) : []), ...endingLines(result)].join('\n');
}

export function tddDocument({ error: _shownOnStderr, ...result }: TddResult): object {
  return { schema: 'roundfix/tdd/v1', ...result };
}

function roundLines({ number, title, status, criteria, commits, notes }: RoundReport): string[] {
  const details = [
    ...criteria.map(({ id, tests }) => (tests.length > 0 ? `${id}: ${tests.join(', ')}` : id)),
    ...commits.map(({ commit, about, label, why }) =>
      [`${commit.slice(0, 12)} ${about}`, label, ...(label === 'VERIFIED' ? [] : [why])].join(': '),
    ),
    ...notes.map((note) => `note: ${note}`),
  ];
  const heading = oneLine(`round-${number} ${status.replace('-', ' ')} — ${title}`);
  const words = [...new Set(commits.map(({ said }) => said))].flatMap((said) => saidLines(said));
  return [heading, ...details.map((line) => `  ${oneLine(line, 2000)}`), ...words];
}

function handOffLines({ command, flaky, failing }: HandOff): string[] {
  const verdict = flaky ? 'is flaky' : failing.length > 0 ? 'fails' : 'passes';
  return [
    oneLine(`Real dependencies: \`${command}\` ${verdict}`),
    ...failing.map(({ number, title, status }) => `  ${oneLine(`#${number} ${title}: ${status}`, 1000)}`),
  ];
}

function endingLines({ outcome, reason, keptAt, rounds, plan, branch }: TddResult): string[] {
  if (outcome !== 'Clean')
    return [oneLine(`${outcome}: ${reason}`, 4000), ...(keptAt ? [`  work kept at ${keptAt}`] : [])];
  const pending = rounds.filter(({ status }) => status === 'pending').length;
  return [
    oneLine(
      pending > 0 ? `Planned: ${pending} round(s) to do, in ${plan}.` : `Clean: every criterion is met on ${branch}.`,
    ),
  ];
}
