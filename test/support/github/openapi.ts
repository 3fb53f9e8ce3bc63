import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2019.js';
import { PACKAGE } from '../scratch.ts';

const DESCRIPTION = join(PACKAGE, 'node_modules/@octokit/openapi/generated/api.github.com.json');
const OPTIONS = { strict: false, validateSchema: false, validateFormats: false, code: { optimize: false } };
const ajv = new Ajv(OPTIONS);
const ajvForText = new Ajv({ ...OPTIONS, coerceTypes: true });
const validators = new Map();
let description = null;
let operations = null;

/** What is wrong with a request, going by GitHub's published description of its REST API. */
export function faultsOfRequest({ method, path, query, body }) {
  const operation = findOperation(method, path);
  if (!operation) return [`${method} ${path}: GitHub has no such route`];
  const parameters = operation.parameters.filter((parameter) => parameter.in === 'query');
  const querySchema = {
    properties: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
    required: parameters.filter(({ required }) => required).map(({ name }) => name),
  };
  const bodySchema = jsonIn(operation.requestBody) ?? { properties: {} };
  return [
    ...faults(`the query of ${operation.name}`, querySchema, { ...query }, { checker: ajvForText }),
    ...faults(`the body of ${operation.name}`, bodySchema, body),
  ];
}

/** An answer may leave fields out, to stay readable, but may not invent one or give it another type. */
export function faultsOfAnswer({ method, path }, { status = 200, body }) {
  const operation = findOperation(method, path);
  // The description lists only some of the errors that a route gives.
  if (!operation || status >= 400) return [];
  const name = `the ${status} answer to ${operation.name}`;
  if (!operation.responses[status]) return [`${name}: GitHub gives no such answer`];
  const schema = jsonIn(operation.responses[status]);
  return schema ? faults(name, schema, JSON.parse(JSON.stringify(body ?? {})), { partial: true }) : [];
}

/** Of the routes that match, the one with the most fixed text: `/issues/comments/1` is no issue called "comments". */
function findOperation(method, path) {
  description ??= JSON.parse(readFileSync(DESCRIPTION, 'utf8'));
  operations ??= Object.entries(description.paths)
    .flatMap(([template, methods]) => Object.entries(methods).map((entry) => operationOf(template, ...entry)))
    .sort((a, b) => b.fixedLength - a.fixedLength);
  return operations.find(({ pattern }) => pattern.test(`${method} ${path}`));
}

function operationOf(template, method, { parameters: listed = [], ...operation }) {
  const name = `${method.toUpperCase()} ${template}`;
  const parameters = listed.map(resolve);
  const patternOf = (_, key) => {
    const parameter = parameters.find((one) => one.name === key);
    return parameter?.['x-multi-segment'] ? '.+' : parameter?.schema?.type === 'integer' ? '\\d+' : '[^/]+';
  };
  const pattern = new RegExp(`^${name.replace(/\{(.+?)\}/g, patternOf)}$`);
  return { ...operation, name, parameters, pattern, fixedLength: name.replace(/\{.+?\}/g, '').length };
}

function resolve(node) {
  if (!node?.$ref) return node;
  const [, , kind, name] = node.$ref.split('/');
  return resolve(description.components[kind][name]);
}

const jsonIn = (message) => resolve(message)?.content?.['application/json']?.schema;

function faults(name, schema, value, { checker = ajv, partial = false } = {}) {
  // Compiling all of a pull request's schema takes longer than most tests, so only the fields in use are.
  const fields = new Set(JSON.stringify(value).match(/(?<=")[^"\\]+(?=":)/g));
  const key = `${name} ${[...fields].sort()}`;
  if (!validators.has(key)) validators.set(key, checker.compile(closed(schema, { partial, fields })));
  const validate = validators.get(key);
  if (validate(value)) return [];
  const lines = validate.errors.map(
    ({ instancePath, message, params }) => `${instancePath} ${message} ${JSON.stringify(params)}`,
  );
  return [`${name}: ${[...new Set(lines)].slice(-3).join('; ')}`];
}

/** An OpenAPI schema as JSON Schema, in which an object takes no field that is not named. */
function closed(node, options, isPart = false) {
  const { nullable, properties, items, allOf, oneOf, anyOf = oneOf, required, ...rest } = resolve(node);
  const { type, enum: values, minimum, maximum, additionalProperties } = rest;
  const used = Object.entries(properties ?? {}).filter(([name]) => options.fields.has(name));
  const schema = {
    ...{ type, enum: values, minimum, maximum },
    required: options.partial ? undefined : required,
    properties: properties && Object.fromEntries(used.map(([name, field]) => [name, closed(field, options)])),
    items: items && closed(items, options),
    allOf: allOf?.map((part) => closed(part, options, true)),
    anyOf: anyOf?.map((part) => closed(part, options, isPart || properties !== undefined)),
    unevaluatedProperties: (properties || allOf) && !isPart && !additionalProperties ? false : undefined,
  };
  return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
}
