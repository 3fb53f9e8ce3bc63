const assert = require('node:assert/strict');
const { test } = require('node:test');
const { slugify } = require('../src/slug.js');

test('a slug has no capitals, accents or punctuation', () => {
  assert.equal(slugify('Café: Open Late'), 'cafe-open-late');
});
