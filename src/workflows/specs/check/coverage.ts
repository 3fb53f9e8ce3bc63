import { type Block, blocksOf, plainLabel, section } from '../../../documents/markdown.ts';
import type { Task } from '../../../documents/spec.ts';
import type { SpecProblem } from './problem.ts';

export interface Document {
  path: string;
  blocks: readonly Block[];
}

const KINDS = [
  { name: 'Core Feature', title: 'Core Features', cited: /\b(?:features?|cf)[ -]?#?(?=\d)/g },
  { name: 'User Story', title: 'User Stories', cited: /\b(?:stor(?:y|ies)|us)[ -]?#?(?=\d)/g },
];

export function checkMapped(prd: Document, techspec: Document): SpecProblem[] {
  const start = techspec.blocks.findIndex(
    (block) => block.kind === 'heading' && plainLabel(block.text) === 'coverage map',
  );
  const [heading, ...rest] = start < 0 ? [] : techspec.blocks.slice(start);
  const level = heading?.kind === 'heading' ? heading.level : 0;
  const end = rest.findIndex((block) => block.kind === 'heading' && block.level <= level);
  return uncited(prd, end < 0 ? rest : rest.slice(0, end)).map(({ name, line }) => ({
    code: 'SC-COVERAGE-UNMAPPED',
    severity: 'error',
    summary: `${name} is missing from the TechSpec's Coverage Map`,
    where: [
      { path: prd.path, line },
      { path: techspec.path, line: heading?.line ?? 1 },
    ],
    fix: `Under ## Coverage Map, say what delivers ${name}.`,
  }));
}

export function checkTasked(prd: Document, tasks: readonly Task[]): SpecProblem[] {
  const references = tasks.flatMap(({ blocks }) => section(blocks, 'References') ?? []);
  return uncited(prd, references).map(({ name, line }) => ({
    code: 'SC-COVERAGE-UNTASKED',
    severity: 'error',
    summary: `${name} is in no Task's ## References`,
    where: [{ path: prd.path, line }],
    fix: `Name ${name} under ## References in the Task that delivers it.`,
  }));
}

/** The PRD's numbered features and stories that `citing` never names, as in `Core Features 1, 3–5 and 7`. */
function uncited(prd: Document, citing: readonly Block[]): { name: string; line: number }[] {
  const texts = citing.flatMap((block) =>
    block.kind === 'table' ? block.rows.map(({ cells }) => cells.join('|')) : block.text,
  );
  const text = plainLabel(texts.join(';'));
  return KINDS.flatMap(({ name, title, cited }) => {
    const items = blocksOf(section(prd.blocks, title) ?? [], 'item').filter(
      ({ depth, number }) => depth === 0 && number,
    );
    const lists = new Set(citations(text, cited));
    const ranges = [...lists].flatMap(rangesOf);
    return items.flatMap(({ number: written, line }, index) => {
      // Markdown lets every item of a list be written `1.`.
      const number = (items[1]?.number === items[0]?.number && items[1] ? index + 1 : written) ?? 0;
      return ranges.some(([from, to]) => from <= number && number <= to) ? [] : { name: `${name} ${number}`, line };
    });
  });
}

function citations(text: string, cited: RegExp): string[] {
  return [...text.matchAll(cited)].map(({ index, 0: lead }) => {
    const rest = text.slice(index + lead.length, index + lead.length + 200);
    return /^\d+(?:(?:,? (?:and|&|to|through) |, ?| ?[–—/-] ?)\d+)*/.exec(rest)?.[0] ?? '';
  });
}

function rangesOf(list: string): [number, number][] {
  const ranges = [...list.matchAll(/(\d+)(?: ?(?:[–—-]|to|through) ?(\d+))?/g)];
  return ranges.map(([, from, to = from]) => [Number(from), Number(to)]);
}
