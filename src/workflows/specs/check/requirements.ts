import { blocksOf, section } from '../../../documents/markdown.ts';
import type { Task } from '../../../documents/spec.ts';
import type { SpecProblem } from './problem.ts';

interface Obligation {
  forbids: boolean;
  words: string[];
  line: number;
}

const FILLER = new Set(['a', 'an', 'the', 'any', 'every', 'all', 'each', 'its', 'their', 'ever', 'also', 'always']);
const MOST_COMPARED = 200;

/** A MUST and a MUST NOT of one Task that say the same thing. A condition on either tells them apart. */
export function checkRequirements({ id, path, blocks }: Task): SpecProblem[] {
  const items = blocksOf(section(blocks, 'Requirements') ?? [], 'item');
  const obligations = items.flatMap(({ text, line }) => obligationsOf(text, line)).slice(0, MOST_COMPARED);
  const demands = obligations.filter(({ forbids }) => !forbids);
  return obligations.flatMap((ban): SpecProblem[] => {
    const demand = ban.forbids ? demands.find((other) => contradicts(other, ban)) : undefined;
    if (!demand) return [];
    return [
      {
        code: 'SC-REQUIREMENT-CONTRADICTORY',
        severity: 'error',
        summary: `${id} both requires and forbids "${ban.words.join(' ')}"`,
        where: [demand, ban].map(({ line }) => ({ path, line })),
        fix: 'Keep one of the two, or say when each applies.',
      },
    ];
  });
}

function obligationsOf(text: string, line: number): Obligation[] {
  const [subject = '', ...clauses] = text.split(/\bMUST\b/);
  return clauses.map((clause) => {
    const forbids = /^\W*NOT\b/i.test(clause);
    const said = `${clause.replace(/^\W*NOT\b/i, '').split(/[.;](?:\s|$)/)[0]} ${subject}`;
    const words = said.toLowerCase().match(/[\p{L}\d_]+/gu) ?? [];
    return { forbids, words: words.filter((word) => !FILLER.has(word)), line };
  });
}

/** The ban covers all that the demand is about: the same verb, and no word that the demand lacks. */
function contradicts(demand: Obligation, ban: Obligation): boolean {
  const demanded = new Set(demand.words);
  const covers =
    ban.words.length > 1 && ban.words[0] === demand.words[0] && ban.words.every((word) => demanded.has(word));
  return covers && demanded.size <= 2 * new Set(ban.words).size;
}
