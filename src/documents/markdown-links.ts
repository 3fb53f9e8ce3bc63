import { codeSpans } from './code-spans.ts';
import { splitLines } from './line-ends.ts';
import { parseMarkdown } from './markdown.ts';

// What leads up to a link's path, and then the path without its #fragment or ?query.
const LINK = new RegExp(
  [
    /(?:(?<!\\)\]\(|^[ >]{0,8}\[[^\]^\n]{1,200}\]:) {0,8}(?:<([^<>#?\n]*)|((?:\\.|\([^\s()#?]*\)|[^\s()#?\\])+))/
      .source,
    /\s(?:href|src)=["']([^"'#?\n]*)/.source,
  ].join('|'),
  'gim',
);

/**
 * `text` with each relative link, image and definition pointed where `retarget` says. It is given the path with its
 * escapes undone; code, comments and everything else stay as they are.
 */
export function rewriteLinks(text: string, file: string, retarget: (path: string) => string): string {
  const lines = splitLines(text);
  const blocks = parseMarkdown(text, file);
  const rewritten = blocks.map((block, index) => {
    const written = lines.slice(block.line - 1, (blocks[index + 1]?.line ?? lines.length + 1) - 1).join('');
    const isLiteral = block.kind === 'code' || (block.kind === 'html' && block.text.startsWith('<!--'));
    return isLiteral ? written : outsideCode(written, (prose) => rewriteProse(prose, retarget));
  });
  return lines.slice(0, (blocks[0]?.line ?? lines.length + 1) - 1).join('') + rewritten.join('');
}

function outsideCode(inline: string, edit: (prose: string) => string): string {
  let [edited, copied] = ['', 0];
  for (const { start, end } of codeSpans(inline)) {
    edited += edit(inline.slice(copied, start)) + inline.slice(start, end);
    copied = end;
  }
  return edited + edit(inline.slice(copied));
}

function rewriteProse(prose: string, retarget: (path: string) => string): string {
  return prose.replace(LINK, (link: string, angled?: string, bare?: string, quoted?: string) => {
    const written = angled ?? bare ?? quoted ?? '';
    const path = unescaped(written);
    const target = path === '' || /^(?:[a-z][a-z\d+.-]*:|\/)/i.test(path) ? path : retarget(path);
    if (target === path) return link;
    const unsafe = bare === undefined && !written.includes('%20') ? /[%#?]/g : /[%#? ()]/g;
    return link.slice(0, -written.length) + target.replace(unsafe, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  });
}

function unescaped(written: string): string {
  const path = written.replace(/\\([()_*\\])/g, '$1');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
