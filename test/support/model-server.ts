import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WIRES } from './model-wire.ts';

/**
 * A scripted model on loopback, which lives as long as the test. It answers each request with the next of `steps`:
 *
 *   'text'                    says it, which ends the agent's turn
 *   { write: path, content }  calls the client's tool for creating a file
 *   { run: command }          calls its shell tool
 *   { fail: kind }            an HTTP error: one of the wire's `errors`. It stays, for clients that retry.
 *   (request) => step         decides when asked
 *
 * `requests` holds the text of each request; the side calls that clients make for titles are left out.
 */
export async function scriptedModel(scratch, steps = []) {
  const model = { steps: [...steps], requests: [], socket: join(scratch.outside, 'model.sock'), port: 0 };
  const servers = [0, 1].map(() => createServer((request, response) => answer(model, request, response)));
  // The socket is the way in for a client that has a network of its own.
  await Promise.all([
    once(servers[0].listen(0, '127.0.0.1'), 'listening'),
    once(servers[1].listen(model.socket), 'listening'),
  ]);
  model.port = servers[0].address().port;
  onTestFinished(() => {
    for (const server of servers) server.close().closeAllConnections();
  });
  return model;
}

async function answer(model, request, response) {
  const wire = WIRES.find(({ path }) => path.test(request.url));
  const body = await json(request).catch(() => undefined);
  if (!wire || !body) return response.writeHead(404).end();

  const step = wire.isSideCall(body) ? '{"title":"A title"}' : await nextStep(model, JSON.stringify(body));
  if (step.fail) {
    const [status, error] = wire.errors[step.fail];
    return response
      .writeHead(status, { 'content-type': 'application/json' })
      .end(JSON.stringify({ type: 'error', error }));
  }
  const frames = wire.stream(typeof step === 'string' ? { say: step } : step, body);
  return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(frames.join(''));
}

function nextStep(model, request) {
  model.requests.push(request);
  const step = model.steps[0]?.fail ? model.steps[0] : (model.steps.shift() ?? 'The script has no more steps.');
  return typeof step === 'function' ? step(request) : step;
}
