const { words } = require('./words.js');

exports.slugify = (title) => words(title.normalize('NFC').replace(/\p{M}/gu, '').toLowerCase()).join('-');
