const assert = require('node:assert/strict');
const { test } = require('node:test');
const { readingMinutes } = require('../src/reading-time.js');

test('four hundred words take two minutes', () => {
  assert.equal(readingMinutes('word '.repeat(400)), 2);
});
