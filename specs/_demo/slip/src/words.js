const WORD = /[\p{L}\p{N}]+/gu;

exports.words = (text) => text.match(WORD) ?? [];
