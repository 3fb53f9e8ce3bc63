import { toJsonSchema } from '@valibot/to-json-schema';
import { DURATION } from '../system/duration.ts';
import { configSchema } from './schema.ts';

/** The config as a JSON Schema, from which editors offer completion. */
export function configJsonSchema(): string {
  const schema = toJsonSchema(configSchema, {
    // Checks that JSON Schema cannot express are left to loading.
    errorMode: 'ignore',
    overrideSchema: ({ jsonSchema }) => {
      if (jsonSchema.pattern !== DURATION.source) return undefined;
      const { description, pattern } = jsonSchema;
      return { description, anyOf: [{ type: 'string', pattern }, { const: 0 }] };
    },
  });
  return `${JSON.stringify({ title: 'Roundfix config', ...schema }, undefined, 2)}\n`;
}
