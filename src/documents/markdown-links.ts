import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { bodyOffset } from './frontmatter.ts';

/** Where in a file a link's path is written, without any `#fragment` or `?query`. */
interface WrittenPath {
  start: number;
  end: number;
  /** In `<…>` or quotes, where a space needs no escape. */
  enclosed: boolean;
}

const DESTINATION = /^\s*(?:<([^>#?\n]*)|((?:\\.|\([^\s()#?]*\)|[^\s()#?\\])*))/d;
const ATTRIBUTE = /\s(?:href|src)=["']([^"'#?]*)/dgi;

/**
 * `text` with each relative link, image and definition pointed where `retarget` says. It is given the path with its
 * escapes undone; code and everything else stay as they are.
 */
export function rewriteLinks(text: string, file: string, retarget: (path: string) => string): string {
  const offset = bodyOffset(text, file);
  const body = text.slice(offset);
  const pieces = [text.slice(0, offset)];
  let copied = 0;
  for (const { start, end, enclosed } of writtenPaths(body)) {
    const path = unescaped(body.slice(start, end));
    if (path === '' || /^(?:[a-z][a-z\d+.-]*:|\/)/i.test(path)) continue;
    const target = retarget(path);
    if (target === path) continue;
    const unsafe = enclosed && !body.slice(start, end).includes('%20') ? /[%#?]/g : /[%#? ()]/g;
    pieces.push(
      body.slice(copied, start),
      target.replace(unsafe, (mark) => `%${mark.charCodeAt(0).toString(16)}`),
    );
    copied = end;
  }
  return pieces.join('') + body.slice(copied);
}

function writtenPaths(body: string): WrittenPath[] {
  const found: WrittenPath[] = [];
  // Parsing is the slow part, and most files have no link.
  const nodes: Nodes[] = /\][(:]|(?:href|src)=/i.test(body) ? [fromMarkdown(body)] : [];
  for (const node of nodes) {
    if ('children' in node) for (const child of node.children) nodes.push(child);
    for (const path of pathsOf(node, body)) found.push(path);
  }
  return found.sort((a, b) => a.start - b.start);
}

function pathsOf(node: Nodes, body: string): WrittenPath[] {
  const [start, end] = [node.position?.start.offset ?? 0, node.position?.end.offset ?? 0];
  const at = (base: number, range: [number, number] | undefined, enclosed: boolean): WrittenPath[] =>
    range ? [{ start: base + range[0], end: base + range[1], enclosed }] : [];
  if (node.type === 'html') {
    return [...body.slice(start, end).matchAll(ATTRIBUTE)].flatMap((match) => at(start, match.indices?.[1], true));
  }
  if ((node.type !== 'link' && node.type !== 'image' && node.type !== 'definition') || body[start] === '<') return [];
  const labelEnd = node.type === 'link' ? (node.children.at(-1)?.position?.end.offset ?? start) : start;
  const base = body.indexOf(node.type === 'definition' ? ']:' : '](', labelEnd) + 2;
  const [, enclosed, bare] = DESTINATION.exec(body.slice(base, end))?.indices ?? [];
  return at(base, enclosed ?? bare, enclosed !== undefined);
}

function unescaped(written: string): string {
  const path = written.replace(/\\([()_*\\])/g, '$1');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
