import { RoundfixError } from '../../system/errors.ts';
import { isRecord } from '../../system/is-record.ts';
import { nearest } from '../../system/nearest.ts';
import { oneLine, someOf } from '../../system/text.ts';
import type { YamlPath } from '../../system/yaml.ts';
import { type Fields, listOf, parseFrontmatter, textOf } from '../frontmatter.ts';
import { type Criterion, numberOf } from './feature-doc.ts';

export interface PlannedRound {
  number: number;
  title: string;
  /** None in a round that only reshapes the code, such as an architecture or readiness round. */
  acs: string[];
  /** With none, any file may change. */
  allow: string[];
  deny: string[];
  skills: string[];
  /** The plan's, then its own. */
  adrs: string[];
}

export interface Plan {
  rounds: PlannedRound[];
  /** The plan's body. */
  notes: string;
}

type Refuse = (message: string, path: YamlPath, hint: string) => never;

const KEYS = ['title', 'acs', 'allow', 'deny', 'skills', 'adrs'];
const SHAPE = 'Its frontmatter is `rounds: [{title, acs: [AC-01], allow: [globs], deny: [globs], skills: []}]`.';

/** Reads a plan, and refuses one that does not put each open criterion in exactly one round. */
export function readPlan(text: string, file: string, criteria: readonly Criterion[]): Plan {
  const { fields, body, lineOf } = parseFrontmatter(text, file);
  const refuse: Refuse = (message, path, hint) => {
    throw new RoundfixError('preflight', message, { file, line: lineOf(path), hint });
  };
  if (!Array.isArray(fields.rounds) || fields.rounds.length === 0)
    return refuse('the plan has no rounds', ['rounds'], SHAPE);
  const adrs =
    listOf(fields.adrs) ?? refuse('`adrs` is not a list of paths', ['adrs'], 'Write `adrs: [docs/adr/0001.md]`.');
  const ids = new Map(criteria.map(({ id }) => [numberOf(id), id]));
  const planned = new Set<string>();
  const rounds = fields.rounds.map((written, index) => {
    const round = readRound(isRecord(written) ? written : {}, index, adrs, refuse);
    const path = ['rounds', index, 'acs'];
    const acs = round.acs.map((spelt) => {
      const id = ids.get(numberOf(spelt));
      if (!id) return refuse(`the feature doc has no ${spelt}`, path, `Name one of ${someOf([...ids.values()], 10)}.`);
      if (planned.has(id)) refuse(`${id} is planned twice`, path, 'Put each criterion in one round.');
      planned.add(id);
      return id;
    });
    return { ...round, acs };
  });
  const dropped = criteria.filter(({ id, done }) => !done && !planned.has(id)).map(({ id }) => id);
  if (dropped.length > 0) {
    refuse(
      `the plan drops ${someOf(dropped, 20)}`,
      ['rounds'],
      'Add each to a round, or remove it from the feature doc.',
    );
  }
  return { rounds, notes: body.replace(/\r\n?/g, '\n').trim() };
}

/** The plan that an agent gave as its answer, without the fence or the chat around it. */
export function planIn(answer: string): string | undefined {
  const lines = answer.split(/\r\n?|\n/).map((line) => line.trimEnd());
  const rounds = lines.findLastIndex((line) => /^\{?\s?"?rounds"?:/.test(line));
  if (rounds < 0) return undefined;
  const isFence = (line: string): boolean => /^(?:```|~~~)/.test(line);
  const opening = lines.findLastIndex((line, at) => at < rounds && (line === '---' || isFence(line)));
  const isFenced = lines.slice(0, rounds).filter(isFence).length % 2 === 1;
  const rest = lines.slice(opening < 0 ? rounds : opening + 1, isFenced ? lines.findLastIndex(isFence) : undefined);
  const closed = rest.includes('---') ? rest : [...rest, '---'];
  return `---\n${closed.join('\n').trim()}\n`;
}

function readRound(written: Fields, index: number, adrs: readonly string[], refuse: Refuse): PlannedRound {
  const number = index + 1;
  const at = (key: string): YamlPath => ['rounds', index, key];
  // A misspelt `deny` would silently forbid nothing.
  for (const key of Object.keys(written).filter((name) => !KEYS.includes(name))) {
    const meant = nearest(key, KEYS);
    if (meant && !(meant in written))
      refuse(`round ${number} has the unknown key "${key}"`, at(key), `Did you mean "${meant}"?`);
  }
  const list = (key: string): string[] =>
    listOf(written[key]) ?? refuse(`\`${key}\` of round ${number} is not a list`, at(key), SHAPE);
  // To a matcher, `!src/core` alone would allow every other file.
  const isException = (glob: string): boolean => /^!(?!\()/.test(glob);
  if (list('deny').some(isException))
    refuse(`\`deny\` of round ${number} has an exception`, at('deny'), 'List only what must not be touched.');
  const fromTop = (glob: string): string => glob.replace(/^!(?!\()/, '').replace(/^\.?\/|^\.$/, '');
  return {
    number,
    title: oneLine(textOf(written.title), 120) || refuse(`round ${number} has no title`, at('title'), SHAPE),
    acs: list('acs').flatMap((ids) => ids.match(/[^\s,]+/g) ?? []),
    allow: list('allow')
      .filter((glob) => !isException(glob))
      .map(fromTop),
    deny: [...list('deny'), ...list('allow').filter(isException)].map(fromTop),
    skills: list('skills').map((skill) => skill.toLowerCase()),
    adrs: [...adrs, ...list('adrs')],
  };
}
