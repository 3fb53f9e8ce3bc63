exports.words = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];
