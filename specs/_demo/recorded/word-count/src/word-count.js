const { words } = require('./words.js');

exports.wordCount = (text) => words(text).filter((word) => /\p{L}/u.test(word)).length;
