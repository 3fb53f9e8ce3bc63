const assert = require('node:assert/strict');
const { test } = require('node:test');
const { words } = require('../src/words.js');

test('punctuation is no part of a word', () => {
  assert.deepEqual(words('One, two.'), ['One', 'two']);
});
