import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { describeCommands } from '../../src/cli/catalog.ts';
import { commands } from '../../src/cli/commands.ts';
import { listFiles } from '../../src/system/list-files.ts';
import { PACKAGE } from '../support/scratch.ts';
import { commandLinesIn, faultsOf, faultsOfFragment } from './mentions.ts';

const read = (path) => readFileSync(join(PACKAGE, path), 'utf8');
const filesIn = (folder, ending) =>
  listFiles(join(PACKAGE, folder)).flatMap((path) => (path.endsWith(ending) ? `${folder}/${path}` : []));
const faultsIn = (code) => commandLinesIn(code).flatMap((line) => faultsOf(line).map((fault) => `${line}: ${fault}`));
const located = (files, find) => files.flatMap((path) => find(read(path), path).map((fault) => `${path}: ${fault}`));

/** Flags of git, npm and the agents that the pages name on their own. */
const FOREIGN_FLAGS = ['--install-links', '--allow-scripts', '--max-old-space-size', '--watch'];
const ABOUT_OTHER_PROGRAMS = ['docs/from-go-roundfix.md', 'docs/checks.md'];

test('the search finds what is wrong, and passes what is right', () => {
  expect(faultsIn('x=$(roundfix spec shw a)\nroundfix init --yse | cat --number\n$ roundfix nope')).toEqual([
    'spec shw a: no such command',
    'init --yse: no flag --yse',
    'nope: no such command',
  ]);
  expect(faultsIn('roundfix baseline update --no-skills\nroundfix help spec\nroundfix --version')).toEqual([]);
  expect(['init --pr 1', '--nope', 'git log --oneline'].map((span) => faultsOfFragment(span).length)).toEqual([
    1, 1, 0,
  ]);
});

test('every command and flag in the docs, skills and prompts exists', () => {
  const pages = ['README.md', ...filesIn('docs', '.md'), ...filesIn('templates', '.md')];
  const faults = located(pages, (text, path) => {
    const found = [];
    void marked.walkTokens(marked.lexer(text), ({ type, text: code }) => {
      if (type === 'code' || type === 'codespan') found.push(...faultsIn(code));
      if (type !== 'codespan' || FOREIGN_FLAGS.includes(code.split('=')[0]) || ABOUT_OTHER_PROGRAMS.includes(path))
        return;
      found.push(...faultsOfFragment(code).map((fault) => `${code}: ${fault}`));
    });
    return found;
  });
  expect(faults).toEqual([]);
});

function anchorsOf(path) {
  const headings = marked.lexer(read(path)).filter(({ type }) => type === 'heading');
  return headings.map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('every link between the pages leads to a file, and to its heading', () => {
  const broken = located(['README.md', 'CONTRIBUTING.md', ...filesIn('docs', '.md')], (text, path) => {
    const targets = [];
    void marked.walkTokens(marked.lexer(text), ({ href }) => {
      if (href && !/^\w+:/.test(href)) targets.push(href);
    });
    return targets.filter((target) => {
      const [file, anchor] = target.split('#');
      const page = file ? join(dirname(path), file) : path;
      return !existsSync(join(PACKAGE, page)) || (anchor && !anchorsOf(page).includes(anchor));
    });
  });
  expect(broken).toEqual([]);
});

test('every message that the troubleshooting page quotes is in the source', () => {
  const source = filesIn('src', '.ts').map(read).join('\n');
  const quoted = [...read('docs/troubleshooting.md').matchAll(/^\| "(.*?)" \|/gm)].map(([, message]) => message);
  expect(quoted.length).toBeGreaterThan(0);
  expect(quoted.filter((message) => !source.includes(message))).toEqual([]);
});

test('every command and flag in the CI templates and in the hints of errors exists', () => {
  const hints = (source) => [...source.matchAll(/`(roundfix [^`\\\n]*)\\?`/g)].flatMap(([, line]) => faultsIn(line));
  expect([...located(filesIn('templates', '.yml'), faultsIn), ...located(filesIn('src', '.ts'), hints)]).toEqual([]);
});

test('every command has a description, an example that it accepts, and a word on each flag', () => {
  const faults = describeCommands(commands).flatMap(({ name, description, examples, flags }) =>
    [
      ...(description && examples.length > 0 ? [] : ['no description or example']),
      ...examples.flatMap(({ line }) => faultsIn(line)),
      ...flags.flatMap((flag) => (flag.description || flag.hidden ? [] : `${flag.names} is not described`)),
    ].map((fault) => `${name}: ${fault}`),
  );
  expect(faults).toEqual([]);
});
