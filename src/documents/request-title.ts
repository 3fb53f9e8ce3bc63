import { oneLine } from '../system/text.ts';
import { plainLabel } from './markdown.ts';
import { type Block, readBlocks } from './markdown-blocks.ts';

const LONGEST_TITLE = 66;
const OPENING = 16 * 1024;
/** The name of a form's field says nothing of what was filled in. */
const FIELD =
  /^(describe\b|what\b|is your\b|.*\?$|((bug|feature|problem|issue|task) ?)?(description|summary|report|request|statement|overview|context|goal|background|details|motivation|todo)?$)/;
const COURTESY =
  /^(?:(?:hi|hello|hey|yes|yeah|no|ok|okay|sure|thanks|good|great)[,.!:]\s+|(?:please|also|and|now|(?:can|could|would) you)\b,?\s+)+/i;

/** One line that says what a request asks for, be it a sentence, a file of notes or a filled-in issue form. */
export function titleOf(request: string): string {
  const text = request.slice(0, OPENING).replace(/^---\n[\s\S]*?\n---\n/, '');
  const blocks = readBlocks(text, 'the request');
  const line = blocks.flatMap((block) => linesOf(block, blocks)).find((each) => /[\p{L}\p{N}]/u.test(each)) ?? text;
  const plain = oneLine(line.replace(/!?\[([^\]]*)\]\([^)]*\)/g, '$1').replace(/\*\*(?=\w)(.+?)\*\*/g, '$1'), 1000);
  const asked = plain.replace(COURTESY, '') || plain;
  const [sentence = asked] = asked.split(/(?<!\b(?:e\.g|i\.e|etc|vs))(?<=.{12})[.!?](?:\s|$)|。/u);
  return cutAtWord(sentence.replace(/^#+\s+|[\s.:!?]+$/g, '') || asked);
}

/** A heading is a title only where it stands over all the rest. A ticked box is part of the form. */
function linesOf(block: Block, all: readonly Block[]): string[] {
  if (block.kind === 'heading') {
    const isAlone = !all.some((other) => other !== block && other.kind === 'heading' && other.level <= block.level);
    return isAlone && !FIELD.test(plainLabel(block.text)) ? [block.text] : [];
  }
  if (block.kind === 'item') return block.checked ? [] : [block.text];
  if (block.kind !== 'paragraph' && block.kind !== 'quote') return [];
  const isLabel = (line: string): boolean => /^(\*\*|__).*\1:?$|:$/.test(line.trim()) && FIELD.test(plainLabel(line));
  const lines = block.text.split('\n').filter((line) => !isLabel(line) && line.trim() !== '_No response_');
  // A line that the next one does not go on from is a title of its own.
  return [/^\s*\p{Lu}/u.test(lines[1] ?? '') ? (lines[0] ?? '') : lines.join(' ')];
}

function cutAtWord(title: string): string {
  if (title.length <= LONGEST_TITLE) return title;
  const opening = title.slice(0, LONGEST_TITLE + 1);
  const clause = /^(.{24,})[,;:] /.exec(opening)?.[1];
  const words = /^(.{24,})\s/
    .exec(opening)?.[1]
    ?.replace(/(?:\s(?:an?|and|as|for|in|is|of|on|or|so|that|the|to|when|with))+$/, '');
  return clause ?? words ?? [...title].slice(0, LONGEST_TITLE).join('');
}
