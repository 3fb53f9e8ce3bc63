import { expect, test } from 'vitest';
import { configJsonSchema } from '../../src/config/json-schema.ts';
import { commandsPage, configPage } from './references.ts';

test.each([
  ['commands.md', commandsPage],
  ['config.md', configPage],
  ['config.schema.json', configJsonSchema],
])('docs/%s is current; `npm run docs` writes it', async (name, generate) => {
  await expect(generate()).toMatchFileSnapshot(`../../docs/${name}`);
});
