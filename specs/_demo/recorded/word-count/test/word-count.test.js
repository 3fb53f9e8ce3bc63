const assert = require('node:assert/strict');
const { test } = require('node:test');
const { wordCount } = require('../src/word-count.js');

test('numbers are not counted as words', () => {
  assert.equal(wordCount('Ten tips for 2030, in 1 post.'), 5);
});
