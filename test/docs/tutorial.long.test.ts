import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { withRoundfixOnPath } from '../setup/terminal.ts';
import { PACKAGE, Scratch } from '../support/scratch.ts';

const blocksOf = (page) =>
  marked.lexer(readFileSync(join(PACKAGE, page), 'utf8')).filter(({ type }) => type === 'code');

/** The shown lines, in their order, with anything between them and in place of each `…`. */
function patternOf(shown) {
  const lines = shown.split('\n').filter(Boolean);
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(lines.map((line) => `^${line.split('…').map(literal).join('.*')}$`).join('[^]*'), 'm');
}

test('the tutorial can be pasted block by block, and prints what it and the README show', () => {
  const scratch = withRoundfixOnPath(new Scratch());
  let [cwd, printed, all] = [scratch.dir, '', ''];
  for (const { lang, text } of blocksOf('docs/tutorial.md')) {
    if (lang === 'text') {
      expect(printed).toMatch(patternOf(text));
      continue;
    }
    const typed = text.replace('<id>', /^QUESTION (\w+)/m.exec(printed)?.[1]);
    const script = `${typed}\npwd > "$SCRATCH/cwd"`;
    printed = spawnSync('sh', ['-c', script], { cwd, env: scratch.env, encoding: 'utf8' }).stdout;
    all += printed;
    [cwd] = scratch.notes('cwd');
  }
  expect(scratch.sh('cd shop; git status --porcelain; git branch --format="%(refname:short)"')).toBe(
    'discount\nlabel\nmain',
  );
  const cheat = blocksOf('README.md').find(({ lang }) => lang === 'text');
  expect(all).toMatch(patternOf(cheat.text));
});
