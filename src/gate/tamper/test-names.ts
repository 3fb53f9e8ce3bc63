import { testsInFile } from '../../toolchains/declared-tests.ts';
import type { TamperEvidence } from './evidence.ts';

/** Whether a runner's name is that of the test with this title. It may add the suites before, and a case after. */
export function isNamed(name: string, title: string): boolean {
  const at = title === '' ? -1 : name.lastIndexOf(title);
  if (at < 0) return false;
  return (
    /(^|\W)$/.test(name.slice(0, at).slice(-1)) &&
    /^($|[[(/#:]| [[(#]| with data set)/.test(name.slice(at + title.length))
  );
}

/** The judged tree's test of that name. Undefined where the name is made up as the tests run, or is gone. */
export async function declarationOf(
  evidence: TamperEvidence,
  name: string,
): Promise<{ path: string; title: string; line: number } | undefined> {
  const word =
    name
      .replace(/[[(/].*/, '')
      .match(/\w+/g)
      ?.at(-1) ?? name;
  for (const [path, text] of await evidence.testTexts()) {
    const test = text.includes(word)
      ? (await testsInFile(path, text)).find(({ title }) => isNamed(name, title))
      : undefined;
    if (test) return { path, title: test.title, line: test.start + 1 };
  }
  return undefined;
}
