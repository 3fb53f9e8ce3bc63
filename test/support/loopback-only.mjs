// Run inside a new network namespace: relays one loopback port to the model's socket, then runs the client.
import { execFileSync, spawn } from 'node:child_process';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [ip, socket, port, program, ...args] = process.argv.slice(2);
execFileSync(ip, ['link', 'set', 'lo', 'up']);
createServer((client) => pipeline(client, connect(socket), client, () => {})).listen(Number(port), '127.0.0.1', () => {
  spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
});
