import { expect, test } from 'vitest';
import { filesToCreate } from '../../src/documents/files-to-create.ts';
import { byItem, implement, projectWith } from '../support/implementing.ts';

test('a turn that does not come to an end is done only where a check turned green', async () => {
  const green = { verify: 'true' };
  const project = projectWith(
    {
      asks: green,
      waits: green,
      stalls: green,
      offers: green,
      proven: {},
      names: { ...green, title: 'Add lib/tax.py' },
    },
    {
      agent: byItem({
        asks: 'touch notes.txt; echo "Which currency is the default?"',
        'waits.1': 'touch half.txt; echo "Next I will write the rest."',
        stalls: 'echo more >> stalls.txt; echo "Waiting for the build."',
        offers: 'touch offers.txt; echo "Done. Want me to add docs too?"',
        proven: 'touch proven.txt; echo "Which file comes next?"',
      }),
    },
  );
  const { tasks } = JSON.parse((await implement(project, '--json')).stdout);

  expect(Object.fromEntries(tasks.map((task) => [task.id, task]))).toMatchObject({
    asks: { reason: 'blocked', why: expect.stringContaining('Which currency') },
    waits: { status: 'completed' },
    stalls: { reason: 'unfinished', keptAt: expect.any(String) },
    offers: { label: 'GREEN' },
    proven: { label: 'VERIFIED' },
    names: { label: 'UNVERIFIED', why: 'the Task says to create lib/tax.py, which does not exist' },
  });
  expect(['half.txt', 'waits.txt', 'notes.txt'].map((path) => project.exists(path))).toEqual([true, true, false]);
});

test.each([
  ['T014 [P] [US1] Implement the cart in `app/cart.rb`', ['app/cart.rb']],
  ['Create a.go and cmd/b.go.', ['a.go', 'cmd/b.go']],
  ['Add a CHANGELOG.md', ['CHANGELOG.md']],
  ['Create a server in Node.js', []],
  ['Add user.name to the form', []],
  ['Add out/app.js to .gitignore', []],
  ['Create the model in src/models/[entity].py', []],
  ['Add a flag that writes a log in logs/run.txt', []],
  ['Remove the helper in src/old.js', []],
])('the files that %j asks for', (sentence, files) => expect(filesToCreate(sentence)).toEqual(files));
