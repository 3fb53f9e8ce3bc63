const { words } = require('./words.js');

exports.readingMinutes = (text) => Math.ceil(words(text).length / 200);
