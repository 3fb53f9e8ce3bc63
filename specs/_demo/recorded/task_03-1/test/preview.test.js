const assert = require('node:assert/strict');
const { test } = require('node:test');
const { preview } = require('../src/preview.js');

test('a preview links to the post and gives its reading time', () => {
  assert.equal(preview({ title: 'Hi There', body: 'Short.' }), '[Hi There](/posts/hi-there) (1 min)');
});
