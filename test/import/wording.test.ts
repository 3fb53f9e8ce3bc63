import { expect, it } from 'vitest';
import { isChore, isForPerson } from '../../src/documents/task-lists/wording.ts';

const kindOf = (text) => (isForPerson(text) ? 'person' : isChore(text) ? 'chore' : 'work');

it.each([
  [
    'person',
    [
      'Manual: look at it on a phone',
      '[Human] Sign the lease',
      'Order the scales (manual)',
      'Manually verify the receipt',
      'Manual QA of the till',
      'Test on a real device',
      'Get sign-off from legal',
      'Commit and push',
      'Open a pull request',
      'Deploy to production',
    ],
  ],
  [
    'chore',
    [
      'Commit',
      'Commit: `feat: add scales`',
      'Run the full test suite',
      'Run `cargo test --all` and commit',
      'Make sure all tests pass',
      'Run lint, typecheck and build',
    ],
  ],
  [
    'work',
    [
      'Manual entry form for parcels',
      'Write the user manual',
      'Add a manual test plan',
      'Verify that a clerk can add parcels manually',
      'Ask the user before deleting',
      'Push notifications for late vans',
      'Create a pull request template',
      'Commit the transaction on success',
      'Run tests in parallel on CI',
      'Run the tests and fix the failures',
      'Human-readable sizes',
      'Make the tests pass',
    ],
  ],
])('tells %s from the rest', (kind, texts) => {
  expect(texts.filter((text) => kindOf(text) !== kind)).toEqual([]);
});
