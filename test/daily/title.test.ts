import { expect, test } from 'vitest';
import { titleOf } from '../../src/documents/request-title.ts';

test.each([
  ['Add a --limit flag to search', 'Add a --limit flag to search'],
  ['Could you please trim the titles? They end in spaces.', 'trim the titles'],
  ['Support units, e.g. kg and lb. Keep the old API.', 'Support units, e.g. kg and lb'],
  ['# Dark mode\n\nFollow the system.\n\n## Notes\n\nNone.', 'Dark mode'],
  ['## Steps\n\nThe export stops at 100 rows.\n\n## Version\n\n2.1', 'The export stops at 100 rows'],
  ['**Describe the bug**\nDates are a day late.\n\n**To Reproduce**\n1. Open it', 'Dates are a day late'],
  [
    '<!-- Fill this in -->\n\n- [x] I searched\n\n### What happened?\n\nIt hangs on [start](http://x).',
    'It hangs on start',
  ],
  ['---\nowner: ops\n---\nRotate the logs\nThey fill the disk.', 'Rotate the logs'],
  [
    '```\nTypeError: x\n```\n\nThis is thrown by the\nparser on empty files',
    'This is thrown by the parser on empty files',
  ],
  [
    'Make the importer accept semicolons and tabs as separators when the first line of the file has no comma',
    'Make the importer accept semicolons and tabs as separators',
  ],
  ['検索を速くする。索引を使う。', '検索を速くする'],
])('%j', (request, title) => {
  expect(titleOf(request)).toBe(title);
});
