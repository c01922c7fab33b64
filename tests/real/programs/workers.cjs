// Compiled code, buffers, a worker thread, libuv's pool and a child process.
const { execSync } = require('child_process');
const { promisify } = require('util');
const { Worker, isMainThread, parentPort } = require('worker_threads');
const zlib = require('zlib');

globalThis.kept = Array.from({ length: 200 }, (_, i) => Buffer.alloc(100000, i));
const rows = Array.from({ length: 200000 }, (_, i) => ({ name: `row ${i}` }));

if (isMainThread) {
  new Worker(__filename).on('message', async (length) => {
    const packed = await promisify(zlib.gzip)(JSON.stringify(rows));
    console.log(length, packed.length, execSync('echo child').toString());
    process.exit(3);
  });
} else {
  parentPort.postMessage(JSON.stringify(rows).length);
}
