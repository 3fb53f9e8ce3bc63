import type { JournalRecord } from './events.ts';

/** For one Run's records, in order: gives each back with its item called by its `name`, where that has one. */
export function itemNamer(): (record: JournalRecord) => JournalRecord {
  const names = new Map<string | undefined, string>();
  return (record) => {
    if (!('item' in record)) return record;
    if (record.type === 'item-started' && record.name) names.set(record.item, record.name);
    const name = names.get(record.item);
    return name === undefined ? record : { ...record, item: name };
  };
}
