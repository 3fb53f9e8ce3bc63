const { words } = require('./words.js');

exports.readingMinutes = (text) => Math.round(words(text).length / 200);
