import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diskSource } from '../../src/documents/file-source.ts';
import { loadSpec } from '../../src/documents/spec.ts';
import { CORPUS } from '../support/scratch.ts';

describe.skipIf(!existsSync(CORPUS))('Specs that other people wrote', () => {
  test('each reads as expected', async () => {
    const expected = JSON.parse(readFileSync(join(CORPUS, 'specs/expected.json'), 'utf8'));
    for (const [slug, { tasks }] of Object.entries(expected)) {
      const spec = await loadSpec(diskSource(CORPUS), `specs/${slug}`);
      expect(spec.tasks, slug).toMatchObject(tasks);
    }
  });
});
