import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { savedAs } from '../support/editors.ts';
import { complaintsAbout } from '../support/markdown-linters.ts';
import { BACKLOG, BEADS, CURSOR, GSD, KIRO, PARCELS, PLAN, RALPH, SPEC_KIT, STORIES } from './lists.ts';
import { importOf } from './reading.ts';

const outline = ({ tasks }) => tasks.map(({ title, status }) => `${status} ${title}`);
const markdown = (text) => importOf('list.md', { 'list.md': text });
const titles = async (text) => (await markdown(text)).tasks.map(({ title }) => title);

describe.each(Object.keys(PARCELS))('%s', (format) => {
  const [path, files] = PARCELS[format];

  it('keeps order, dependencies and what is done, and is ticked', async () => {
    const list = await importOf(path, files);
    expect(list.format).toBe(format);
    expect(outline(list).slice(0, 3)).toEqual([
      'completed Weigh parcels',
      'pending Price parcels',
      'pending Track parcels',
    ]);
    expect(list.tasks[2].needs).toContain('task_02');
    await list.tick('Price parcels');
    const after = outline(await importOf(path, files, list.folder));
    expect(after.slice(0, 3)).toEqual(['completed Weigh parcels', 'completed Price parcels', 'pending Track parcels']);
  });

  it('reads and is ticked the same as UTF-16 with CRLF', async () => {
    const saved = savedAs['utf-16le'];
    const [plain, other] = [
      await importOf(path, files),
      await importOf(path, Object.fromEntries(Object.entries(files).map(([name, text]) => [name, saved(text)]))),
    ];
    expect(other.files).toEqual(plain.files);
    for (const list of [plain, other]) await list.tick('Track parcels');
    for (const name of Object.keys(files))
      expect(readFileSync(other.folder.path(name))).toEqual(saved(plain.folder.read(name)));
  });
});

describe('a tick changes no other byte', () => {
  const ticked = async (format, ...wanted) => {
    const list = await importOf(...PARCELS[format]);
    for (const title of wanted) await list.tick(title);
    return list.folder;
  };

  it('of a plan, whose step for a person stays open', async () => {
    expect((await ticked('plan', 'Price parcels', 'Track parcels', 'Print labels')).read('plan.md')).toBe(
      PLAN.replaceAll('[ ] **Step', '[x] **Step')
        .replace('Track parcels', 'Track parcels (done)')
        .replace('Open', 'Done'),
    );
  });

  it('of a Ralph file or a Cursor plan, and adds a missing key', async () => {
    expect((await ticked('ralph', 'Price parcels', 'Track parcels')).read('prd.json')).toBe(
      RALPH.replace('false', 'true').replace('"priority": 2', '"passes": true, "priority": 2'),
    );
    expect((await ticked('cursor', 'Price parcels', 'Track parcels')).read(PARCELS.cursor[0])).toBe(
      CURSOR.replace('in_progress', 'completed').replace('dependencies', 'status: completed\n    dependencies'),
    );
  });

  it('of a Cursor plan with a todo that is only a line of text', async () => {
    const plan =
      '---\ntodos:\n  - Weigh parcels\n  - {content: Price parcels, status: pending}\n  - {content: Track parcels, status: pending}\n---\n';
    const list = await importOf('a.plan.md', { 'a.plan.md': plan });
    await list.tick('Track parcels');
    expect(list.folder.read('a.plan.md')).toBe(
      plan.replace('Track parcels, status: pending', 'Track parcels, status: "completed"'),
    );
    expect(list.tasks.map(({ title }) => title)).toEqual(['Weigh parcels', 'Price parcels', 'Track parcels']);
  });

  it('of beads, which wants to know when', async () => {
    const time = '"1970-01-01T00:00:00.000Z"';
    expect((await ticked('beads', 'Track parcels')).read('.beads/issues.jsonl')).toBe(
      BEADS.replace(
        '"open","priority":0,"updated_at":"2020-01-01T00:00:00Z"',
        `"closed","priority":0,"updated_at":${time},"closed_at":${time}`,
      ),
    );
  });

  it('of a GSD plan, which gets its summary only when no task is open', async () => {
    const folder = await ticked('gsd', 'Price parcels', 'Track parcels');
    const plan = '.planning/phases/01-post/01-02-PLAN.md';
    expect(folder.read(plan)).toBe(GSD[plan].replace('"auto"', '"auto" status="done"'));
    expect(
      ['01-post/01-02', '02-vans/02-01'].map((name) => folder.exists(`.planning/phases/${name}-SUMMARY.md`)),
    ).toEqual([true, false]);
  });

  it("of a Backlog.md task, in the board's own word, or of a story", async () => {
    const [task, story] = ['backlog/tasks/task-3 - Track.md', 'docs/stories/1.10.story.md'];
    expect((await ticked('backlog', 'Track parcels')).read(task)).toBe(
      BACKLOG[task].replace('Offen', 'Fertig').replaceAll('[ ]', '[x]'),
    );
    expect((await ticked('story', 'Track parcels')).read(story)).toBe(
      STORIES[story].replace('ready-for-dev', 'done').replaceAll('[ ]', '[x]'),
    );
  });
});

describe('the unit of a Task', () => {
  it('is a Task heading, with its steps as its body', async () => {
    const { tasks, leftOut } = await markdown(PLAN);
    expect(tasks.map(({ items }) => items.join())).toEqual(['1', '2', '3', '4.1']);
    expect(tasks[1].text).toContain('> - [ ] **Step 2: Commit**');
    expect(tasks[3]).toMatchObject({
      needs: ['task_01', 'task_03'],
      text: expect.stringContaining('Part of: Task 4: Labels'),
    });
    expect(leftOut.map(({ text }) => text)).toEqual(['Parcels arrive']);
  });

  it.each([
    ['a Step heading where there is no box', '# P\n\n## Step 1 - Weigh\n\nText.\n\n## Step 2. Price\n'],
    ['a numbered heading under Tasks', '# P\n\n## Tasks\n\n### 1. Weigh\n\n- [ ] a\n\n### 2. Price\n\n- [ ] b\n'],
    [
      'a heading that nested fences hide',
      '## Task 1: Weigh\n\n```md\n```sh\nls\n```\n```\n\n## Task 2: Price\n\n```\n',
    ],
    ['a box where Step headings only group', '## Step 1: Both\n\n- [ ] Weigh\n- [ ] Price\n'],
    [
      'a user story, whose boxes are criteria',
      '# PRD\n\n### US-001: Weigh\n\n- [ ] a\n\n### US-002: Price\n\n- [ ] b\n',
    ],
    ['a named box, whose boxes are steps', '- [ ] **Task 1: Weigh**\n  - [ ] a\n- [ ] Task 2: Price\n  - [ ] b\n'],
    [
      'a child, indented or not',
      '- [ ] 1. Post\n- [ ] 1.1 Scales\n- [ ] 1.1.1 Weigh\n- [ ] 2. Till\n  - [ ] 2.1 Price\n',
    ],
  ])('is %s', async (_, text) => {
    const list = await markdown(text);
    expect(outline(list)).toEqual(['pending Weigh', 'pending Price']);
    for (const title of ['Weigh', 'Price']) await list.tick(title);
    expect(list.folder.read('list.md')).not.toContain('[ ]');
    expect(outline(await importOf('list.md', {}, list.folder))).toEqual(['completed Weigh', 'completed Price']);
  });

  it.each(['', '  '])('is a parent too, where its children only test it (indent %j)', async (indent) => {
    const list = await markdown(`- [ ] 1. Implement scales\n${indent}- [ ] 1.1 Write unit tests for scales\n`);
    expect(outline(list)).toEqual(['pending Implement scales', 'pending Write unit tests for scales']);
    await list.tick('Implement scales');
    expect(list.folder.read('list.md')).toMatch(/\[x\] 1\. .*\n.*\[ \] 1\.1/);
  });

  it('is the feature of a GSD plan for TDD, and never an epic that lists its parts', async () => {
    const plan = '<objective>\nPost.\n</objective>\n<feature>\n<name>Weigh</name>\n</feature>\n';
    expect(await titles(plan)).toEqual(['Weigh']);
    const epic =
      '{"id":"p-4","title":"All","issue_type":"epic","dependencies":[{"type":"blocks","depends_on_id":"p-2"}]}';
    expect((await importOf('a.jsonl', { 'a.jsonl': BEADS + epic })).tasks).toHaveLength(3);
  });

  it('is a story that mentions another, and each story of an epic', async () => {
    expect(await titles(`${STORIES['docs/stories/1.2.story.md']}\n### Story 1.1 notes\n`)).toEqual(['Price parcels']);
    expect(await titles('# Epic\n\n## Story 1.1: Weigh\n\n## Story 1.2: Price\n')).toEqual(['Weigh', 'Price']);
  });

  it.each(['backlog', 'story'])('is a whole %s document, whose criteria are criteria', async (format) => {
    const { text } = (await importOf(...PARCELS[format])).tasks[1];
    expect(text).toMatch(/> .*by van\.[\s\S]*\n## Acceptance Criteria\n\n.*\n- It is quick\n/i);
  });

  it('is never only a run of the tests or a commit, which is ticked with the work before it', async () => {
    const text =
      '- [ ] Write a failing test for scales\n- [ ] Run it to see it fail\n- [ ] Add scales\n- [ ] Run `npm test`\n- [ ] Commit\n';
    const list = await markdown(text);
    expect(list.tasks).toMatchObject([{ items: ['1', '3'], chores: ['2', '4', '5'] }]);
    await list.tick('Add scales');
    expect(list.folder.read('list.md')).toBe(text.replaceAll('[ ]', '[x]'));
    expect(await titles('- [x] Add scales\n- [ ] Run the tests\n- [ ] Run the migration')).toEqual([
      'Add scales',
      'Run the migration',
    ]);
  });
});

it.each([
  ['{"name": "post"}', 'in no format that Roundfix reads'],
  ['{"level": 1}\n{"level": 2}\n', 'in no format that Roundfix reads'],
  ['{"tasks": [{"name": "Weigh"}]}', 'not as Task Master writes it: tasks.0.id is missing'],
])('never calls valid JSON invalid: %j', async (text, message) => {
  await expect(importOf('list.json', { 'list.json': text })).rejects.toThrow(message);
});

it('never calls an array of beads invalid, though its name promises lines', async () => {
  const text = JSON.stringify([{ id: 'p-1', title: 'Weigh' }], null, 2);
  await expect(importOf('a.jsonl', { 'a.jsonl': text })).rejects.toThrow('in no format that Roundfix reads');
});

it('reads a heading with no-break spaces, and names colour codes that hide one', async () => {
  expect(await titles('## Task\u00a01:\u00a0Weigh\n')).toEqual(['Weigh']);
  await expect(titles('## Task 1: Weigh\n\n\u001b[1m## Task 2: Price\u001b[0m\n')).rejects.toThrow('colour codes');
});

it('names the line of a broken bead', async () => {
  await expect(importOf('a.jsonl', { 'a.jsonl': `${BEADS}<<<<<<< HEAD\n` })).rejects.toMatchObject({ line: 6 });
});

it('warns of a stray byte, and a tick leaves it as it was', async () => {
  const list = await markdown(Buffer.from('- [ ] a\n- [ ] Open the caf\xe9\n', 'latin1'));
  expect(list.warnings).toEqual(['list.md:2: the word "caf\ufffd" holds a byte that is not UTF-8']);
  await list.tick('Open the caf\ufffd');
  expect(list.folder.sh('tail -n 1 list.md | od -An -c').replace(/\s/g, '')).toBe('-[x]Openthecaf351\\n');
});

it('writes what Prettier and markdownlint accept', async () => {
  const untidy = `# A *plan*.\n\n* [ ] Say "it's" in <b>_bold_</b>: ${'long '.repeat(30)}\n\t+ tabbed  \n\n\n    |a|b|\n    |-|-|\n`;
  const lists = [
    ...(await Promise.all([untidy, SPEC_KIT, KIRO].map(markdown))),
    await importOf(...PARCELS.backlog),
    await importOf(...PARCELS.ralph),
  ];
  for (const { files } of lists) for (const text of files.values()) expect(await complaintsAbout(text)).toEqual([]);
});
