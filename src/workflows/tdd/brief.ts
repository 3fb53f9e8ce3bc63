import type { Criterion } from '../../documents/tdd/feature-doc.ts';
import type { PlannedRound } from '../../documents/tdd/plan.ts';
import { STATE_FILE } from '../../documents/tdd/state.ts';
import { fence } from '../../system/text.ts';
import type { FeatureJob } from './feature.ts';

/** A round as it is worked: with those of its criteria that are still open. */
export interface Round extends PlannedRound {
  criteria: Criterion[];
}

/** The skills that Roundfix can spell out, by the names that plans use. Any other is the agent's own to load. */
const SKILL_PROMPTS = new Map([
  ['design', 'tdd-skill-design'],
  ['architecture', 'tdd-skill-architecture'],
  ['improve-codebase-architecture', 'tdd-skill-architecture'],
  ['readiness', 'tdd-skill-readiness'],
  ['prod-ready', 'tdd-skill-readiness'],
]);
const NOTES_LIMIT = 16 * 1024;

/** All that a builder needs for one turn. The turn's own part comes last, so that a round's turns share a prefix. */
export function briefFor(job: FeatureJob, round: Round, turn: string, values: Record<string, string> = {}): string {
  const { run, feature, check } = job;
  const notes = feature.plan?.notes ?? '';
  const others = feature.criteria.filter((criterion) => !round.criteria.includes(criterion));
  const skills = round.skills.flatMap((skill) => {
    const prompt = SKILL_PROMPTS.get(skill);
    if (prompt) return `- ${run.rules.render(prompt)}`;
    return skill === 'tdd' || skill === 'simplify' ? [] : `- ${skill}: use your skill of that name, if you have one.`;
  });
  const brief = run.rules.render('tdd-brief', {
    number: String(round.number),
    title: round.title,
    reading: quotedList([feature.docPath, feature.planPath, STATE_FILE]),
    criteria: listCriteria(round.criteria) || 'None: this round adds no criterion.',
    outOfScope: others.map(({ id }) => id).join(', ') || 'none',
    adrs: [...round.adrs, ...adrLines(notes)].map((adr) => `- ${adr}`).join('\n') || 'The plan cites none.',
    notes: notes ? fence(notes.slice(0, NOTES_LIMIT), 'markdown') : 'There are none.',
    allow: quotedList(round.allow) || 'any',
    deny: quotedList(round.deny) || 'none',
    skills: skills.join('\n') || 'None beyond the turns of every round.',
    check: fence(check, 'sh'),
  });
  return `${brief}\n\n${run.rules.render(`tdd-${turn}`, values)}\n`;
}

export function listCriteria(criteria: readonly Criterion[]): string {
  return criteria.map(({ id, text }) => `- ${id}: ${text.replaceAll('\n', '\n  ')}`).join('\n');
}

export function quotedList(paths: readonly string[]): string {
  return paths.map((path) => `\`${path}\``).join(', ');
}

/** A plan may cite its ADRs in its prose, too. */
function adrLines(notes: string): string[] {
  const citing = notes.split('\n').filter((line) => /\badrs?[-/ ]\d|\badrs?\//i.test(line));
  return citing.slice(0, 50).map((line) => line.replace(/^[\s#*-]+/, ''));
}
