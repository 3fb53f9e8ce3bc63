import { existsSync } from 'node:fs';
import type { Environment } from '../system/process.ts';
import type { GitTemplate } from './private-git.ts';
import { fileFinder, type TreeListing } from './tree-listing.ts';

const findAttributes = fileFinder((name) => name.toLowerCase() === '.gitattributes');

/** False where git is sure to check out every file of `tree` byte for byte, with no filter and no change of line ends. */
export function mayConvert(template: GitTemplate, tree: TreeListing, { XDG_CONFIG_HOME, HOME }: Environment): boolean {
  const defaults = [`${XDG_CONFIG_HOME || `${HOME}/.config`}/git/attributes`, '/etc/gitattributes'];
  return (
    'info/attributes' in template ||
    /autocrlf|attributesfile|^\[attr\]/m.test(template.config) ||
    findAttributes(tree).length > 0 ||
    defaults.some((path) => existsSync(path))
  );
}
