/** The parts of what follows a checkbox, such as `T014 [P] [US1] Add the route (depends on T012)`. */
export interface ItemLine {
  id?: string;
  /** In lower case, without their brackets. */
  tags: string[];
  text: string;
  /** An id, or a range of them as its two ends. */
  needs: [from: string, to: string][];
}

const ID =
  /^(?:(T-?\d+(?:\.\d+)*[a-z]?)[.:]?|(\d+(?:\.\d+)+[a-z]?)[.:]?|(\d+)[.)]|(?:step|task|subtask) (\d+(?:\.\d+)*)[.:]):?\s+/i;
const TAG = /^\[(P|US\d+|Test|Story ?\d*)\]\s*/i;
const NOTE = /[([](?:depends on|depends|blocked by|needs|after):? ([^()[\]]{1,300})[)\]]/gi;
const REFERENCE = /\b(T?\d+(?:\.\d+)*[a-z]?)(?: ?(?:[-–—]|\.\.|through|to) ?(T?\d+(?:\.\d+)*[a-z]?))?\b/gi;

export function readItemLine(line: string): ItemLine {
  const written = withoutEmphasis(line);
  const numbered = ID.exec(written);
  let text = written.slice(numbered?.[0].length ?? 0);
  const tags: string[] = [];
  for (let tag = TAG.exec(text); tag; tag = TAG.exec(text)) {
    tags.push((tag[1] ?? '').toLowerCase());
    text = text.slice(tag[0].length);
  }
  const needs: ItemLine['needs'] = [];
  for (const note of [...text.matchAll(NOTE)]) {
    const listed = note[1] ?? '';
    // `(after 3 retries)` is prose, whereas `(depends on T012 for the schema)` is a dependency too.
    const onlyIds = /^[\s,;&]*$/.test(listed.replace(REFERENCE, '').replace(/\b(?:and|tasks?|steps?)\b/gi, ''));
    needs.push(...referencesIn(listed).filter(([from]) => onlyIds || from.startsWith('T')));
    if (onlyIds && text.endsWith(note[0])) text = text.slice(0, -note[0].length).trimEnd();
  }
  return { id: numbered?.slice(1).find(Boolean)?.toUpperCase(), tags, text: text.replace(/:$/, ''), needs };
}

/** The ids in "T003, T005-T007". */
export function referencesIn(note: string): ItemLine['needs'] {
  return [...note.matchAll(REFERENCE)].map(([, from = '', to = from]) => [from.toUpperCase(), to.toUpperCase()]);
}

/** A title without the bold that it opens with, as in `**Step 2: Commit**`, and with plain spaces. */
export function withoutEmphasis(text: string): string {
  return text.replaceAll('\u00a0', ' ').replace(/^([^\p{L}\d*_`]{0,4})(\*\*|__)(.+?)\2(?!\w|\.\w)/u, '$1$3');
}

/** The paths that a line of prose seems to name. */
export function namedFiles(text: string): string[] {
  const words = text.split(/[\s`'"(),;:*]+/).map((word) => word.replace(/^\.\/|\.$/g, ''));
  return words.filter((word) => word.length < 300 && /\w\.[a-z]{1,10}$/.test(word) && word !== 'e.g' && word !== 'i.e');
}

/** Whether an item is about writing tests, going by its first words. */
export function writesTests(text: string): boolean {
  if (/^(?:fix|run|re-?run|make|implement|update|verify|ensure|remove|delete|get|set|configure)\b/i.test(text))
    return false;
  const opening = text.split(/\s+/, 6).join(' ');
  const subject = opening.split(/ (?:and|with|for|to|in|that|of) /i)[0] ?? '';
  return /(?:^| )(?:tests?|failing (?:cases?|specs?))(?![\w/.-]| (?:runner|helper|util|framework|infra|setup|config))/i.test(
    subject,
  );
}
