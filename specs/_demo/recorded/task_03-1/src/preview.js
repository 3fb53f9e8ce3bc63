const { readingMinutes } = require('./reading-time.js');
const { slugify } = require('./slug.js');

exports.preview = ({ title, body }) => `[${title}](/posts/${slugify(title)}) (${readingMinutes(body)} min)`;
