const { words } = require('./words.js');

exports.slugify = (title) => words(title.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase()).join('-');
