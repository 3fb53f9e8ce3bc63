import { digest } from '../system/digest.ts';

/**
 * The short id by which `status` and `answer` know a piece of work, the same in each of its Runs. A Spec's Tasks have
 * one each; any other scope is one line of work.
 */
export function workId(scope: string, item?: string): string {
  if (scope.startsWith('do:')) return scope.slice('do:'.length);
  return shortId(item !== undefined && isSpecScope(scope) ? `${scope} ${item}` : scope);
}

export const isSpecScope = (scope: string): boolean => scope.startsWith('spec:');

export function shortId(text: string): string {
  return Number.parseInt(digest(text, 12), 16).toString(36).padStart(6, '0').slice(-6);
}
