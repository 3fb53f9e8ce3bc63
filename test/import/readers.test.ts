import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseTask } from '../../src/documents/task.ts';
import { readCompozy } from '../../src/documents/task-lists/compozy.ts';
import { importedSpec } from '../../src/documents/task-lists/imported-spec.ts';
import { readMarkdownList } from '../../src/documents/task-lists/markdown-list.ts';
import { sourceTicks } from '../../src/documents/task-lists/source-ticks.ts';
import { groupItems } from '../../src/documents/task-lists/task-graph.ts';
import { readTaskMaster } from '../../src/documents/task-lists/task-master.ts';
import { decodeText, encodeText } from '../../src/system/decode-text.ts';
import { RoundfixError } from '../../src/system/errors.ts';
import { COMPOZY, KIRO, SPEC_KIT, TASK_MASTER } from './lists.ts';

const markdown = (text) => readMarkdownList(text, 'list');
const source = (files) => ({
  read: async (path) => files[path] && decodeText(Buffer.from(files[path]), path),
  list: async (folder) => Object.keys(files).map((path) => path.slice(folder.length + 1)),
});

/** Each Task as `items < the leads of its needs`. */
function graph(list) {
  return groupItems(list, 'list').groups.map(({ items, needs }) =>
    `${items.map(({ id }) => id).join('+')} < ${[...needs].map(({ lead }) => lead.id).sort()}`.replace(/ < $/, ''),
  );
}

function tasksOf(list) {
  const setting = { slug: 'list', path: 'list', verification: ['true'] };
  const { tasks, files } = importedSpec(list, groupItems(list, 'list').groups, setting);
  return tasks.map((task) => ({ ...task, ...parseTask(files.get(`${task.id}.md`), task.id) }));
}

async function ticks(list, id, files) {
  const task = tasksOf(list).find(({ items }) => items.includes(id));
  return Object.fromEntries(await sourceTicks(task, source(files)));
}
const ticked = async (original, id, edited = original) =>
  (await ticks(markdown(original), id, { list: edited })).list?.toString();

describe('order', () => {
  it('lets [P] tasks overlap only where they name different files', () => {
    expect(graph(markdown(SPEC_KIT))).toEqual([
      'T001',
      'T002 < T001',
      'T003 < T001',
      'T004 < T002,T003',
      'T005+T006 < T002,T003,T004',
      'T007 < T006',
    ]);
  });

  it("follows Kiro's waves", () => {
    expect(graph(markdown(KIRO))).toEqual(['1.1', '1.2 < 1.1', '3.2 < 1.1', '3.1 < 1.2,3.2']);
  });

  it("follows Task Master's dependencies through subtasks and cancelled tasks", () => {
    expect(graph(readTaskMaster(TASK_MASTER, 'list'))).toEqual(['3', '1 < 3', '4 < 3']);
  });

  it("follows an older Compozy index's table", async () => {
    expect(graph(await readCompozy(source(COMPOZY), 'list'))).toEqual(['task_02', 'task_01 < task_02']);
  });

  it('keeps open work in order around an item that is done', () => {
    expect(graph(markdown('- [ ] a\n- [x] b\n- [ ] c'))).toEqual(['1', '2 < 1', '3 < 1,2']);
  });

  it('puts a task after a later one that it depends on, and refuses a cycle', () => {
    expect(graph(markdown('- [ ] T001 a (depends on T002)\n- [ ] T002 b'))).toEqual(['T002', 'T001 < T002']);
    expect(() => graph(markdown('- [ ] T001 a (depends on T002)\n- [ ] T002 b [depends on T001]'))).toThrow(/cycle/);
  });
});

describe('failing tests', () => {
  it.each([
    [
      '- [ ] T001 Write failing tests for a\n- [ ] T002 Add a (depends on T001)\n- [ ] T003 Add b, making T001 pass',
      ['T002', 'T001+T003 < T002'],
    ],
    ['- [ ] Write a failing test for login\n- [ ] Tidy the footer\n- [ ] Implement login', ['2', '1+3 < 2']],
    ['## Tests first\n- [ ] T001 Check GET /a\n## Core\n- [ ] T002 Serve GET /a', ['T001+T002']],
    ['- [ ] T001 [Test] Cover login\n- [ ] T002 Build login', ['T001+T002']],
    ['- [ ] Fix the failing tests\n- [ ] Add login', ['1', '2 < 1']],
    ['- [ ] Add tests for failing logins\n- [ ] Add logout', ['1', '2 < 1']],
    ['- [ ] Write failing tests for login\n- [x] Implement login', ['1', '2 < 1']],
  ])('%j', (text, expected) => expect(graph(markdown(text))).toEqual(expected));
});

describe('as editors save it', () => {
  const forms = {
    CRLF: (text) => text.replaceAll('\n', '\r\n'),
    CR: (text) => text.replaceAll('\n', '\r'),
    'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
    'no final newline': (text) => text.trimEnd(),
    'capital X and lower-case ids': (text) => text.replaceAll('[x]', '[X]').replaceAll('] T0', '] t0'),
    'other bullets and empty boxes': (text) => text.replaceAll('- [ ] T00', '* [] T00'),
    'non-breaking spaces': (text) => text.replaceAll('[ ] T00', '[\u00a0]\u00a0T00'),
  };
  it.each(Object.keys(forms))('%s', (form) => expect(markdown(forms[form](SPEC_KIT))).toEqual(markdown(SPEC_KIT)));

  it.each(['utf-8', 'utf-16le', 'utf-16be'])('a tick keeps a %s mark and CRLF', async (mark) => {
    const saved = (text) => encodeText(forms.CRLF(text), { mark, strays: [] });
    const edits = await ticks(markdown(SPEC_KIT), 'T006', { list: saved(SPEC_KIT) });
    expect(edits.list).toEqual(saved(SPEC_KIT.replace(/\[ \] (T00[56])/g, '[x] $1')));
  });

  it('names a fence that hides tasks', () => {
    expect(() => markdown('- [ ] a\n\n```\n- [ ] b\n')).toThrow('never closed');
  });
});

describe('ticks', () => {
  it('find their item after the list was edited', async () => {
    expect(await ticked('- [ ] a\n- [ ] b', '2', '- [ ] b\n- [ ] new\n- [ ] a')).toBe('- [x] b\n- [ ] new\n- [ ] a');
    expect(await ticked('- [ ] T001 a', 'T001', '- [ ] T001 reworded')).toBe('- [x] T001 reworded');
    expect(await ticked('- [ ] a\n- [ ] a', '2')).toBe('- [ ] a\n- [x] a');
  });

  it('leave alone a list that lost the item or cannot be read', async () => {
    expect(await ticked('- [ ] a', '1', '- [ ] another')).toBeUndefined();
    expect(await ticked('- [ ] a', '1', '---\n- [ ] a')).toBeUndefined();
  });

  it('close a parent with its last required child', async () => {
    expect(await ticked(KIRO, '1.2')).toBe(KIRO.replace('[ ] 1. ', '[x] 1. ').replace('[-]', '[x]'));
    expect(await ticked(KIRO, '3.1')).toBe(KIRO.replace('[ ] 3.1', '[x] 3.1'));
  });

  it("change only the statuses in Task Master's file", async () => {
    const { list } = await ticks(readTaskMaster(TASK_MASTER, 'list'), '3', { list: TASK_MASTER });
    expect(list.toString()).toBe(
      TASK_MASTER.replace('in-progress', 'done').replace(/("Lex",\s+"status": )"pending"/, '$1"done"'),
    );
  });

  it("reach a Compozy task's file and its index", async () => {
    const edits = await ticks(await readCompozy(source(COMPOZY), 'list'), 'task_01', COMPOZY);
    for (const path of ['list/task_01.md', 'list/_tasks.md']) {
      expect(edits[path].toString()).toBe(COMPOZY[path].replace('pending', 'completed'));
    }
  });
});

it('never reads a command or a Context entry from a list, whatever it holds', () => {
  const piece = fc.constantFrom(
    ...[
      '\n',
      '\n',
      '\r',
      '\u2028',
      '  ',
      '- [ ] ',
      '\n- [ ] ',
      '- [x] ',
      'T001 ',
      '1. ',
      '[P] ',
      '(depends on T001)',
      '---',
      '<!--',
      '-->',
    ],
    ...['```', '## Verification', '## Context', '- `rm x`', '- deletes: a.js', 'Write failing tests ', '"', ': ', '#'],
  );
  const text = fc.array(piece, { maxLength: 30, size: 'max' }).map((pieces) => pieces.join(''));
  const property = fc.property(text, (written) => {
    let lists = [readTaskMaster(JSON.stringify({ tasks: [{ id: 1, title: written, details: written }] }), 'list')];
    try {
      lists = [...lists, markdown(written)];
    } catch (error) {
      expect(error).toBeInstanceOf(RoundfixError);
    }
    for (const task of lists.flatMap(tasksOf)) expect(task).toMatchObject({ verification: ['true'], context: [] });
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
