/** Each of several proposals for one item is journalled and kept as an item of its own, under this key. */
export function rivalKey(key: string, number: number): string {
  return `${key}#${number}`;
}

/** The item that a proposal is for. Any other key stands for itself. */
export function ownerOf(key: string): string {
  return key.replace(/#\d+$/, '');
}
