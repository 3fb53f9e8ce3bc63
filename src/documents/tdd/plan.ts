import { RoundfixError } from '../../system/errors.ts';
import { nearest } from '../../system/nearest.ts';
import { oneLine, someOf } from '../../system/text.ts';
import type { YamlPath } from '../../system/yaml.ts';
import { type Fields, isFields, listOf, parseFrontmatter, textOf } from '../frontmatter.ts';
import type { Criterion } from './feature-doc.ts';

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
  const rounds = fields.rounds.map((written, index) =>
    readRound(isFields(written) ? written : {}, index, adrs, refuse),
  );

  const ids = criteria.map(({ id }) => id);
  const planned = new Set<string>();
  for (const { number, acs } of rounds) {
    for (const id of acs) {
      const path = ['rounds', number - 1, 'acs'];
      if (!ids.includes(id)) refuse(`the feature doc has no ${id}`, path, `Name one of ${someOf(ids, 10)}.`);
      if (planned.has(id)) refuse(`${id} is planned twice`, path, 'Put each criterion in one round.');
      planned.add(id);
    }
  }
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

function readRound(written: Fields, index: number, adrs: readonly string[], refuse: Refuse): PlannedRound {
  const number = index + 1;
  const at = (key: string): YamlPath => ['rounds', index, key];
  // A misspelt `deny` would silently forbid nothing.
  for (const key of Object.keys(written).filter((name) => !KEYS.includes(name))) {
    const meant = nearest(key, KEYS);
    if (meant) refuse(`round ${number} has the unknown key "${key}"`, at(key), `Did you mean "${meant}"?`);
  }
  const list = (key: string): string[] =>
    listOf(written[key]) ?? refuse(`\`${key}\` of round ${number} is not a list`, at(key), SHAPE);
  const globs = (key: string): string[] => list(key).map((glob) => glob.replace(/^\.?\/|^\.$/, ''));
  return {
    number,
    title: oneLine(textOf(written.title), 120) || refuse(`round ${number} has no title`, at('title'), SHAPE),
    acs: list('acs').flatMap((ids) => ids.toUpperCase().split(/[\s,]+/)),
    allow: globs('allow'),
    deny: globs('deny'),
    skills: list('skills').map((skill) => skill.toLowerCase()),
    adrs: [...adrs, ...list('adrs')],
  };
}
