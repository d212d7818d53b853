// Stands in for every server, on every address. It says whether a request came through the proxy, and speaks enough
// of git's dumb protocol for ls-remote.
const { readFileSync } = require('node:fs');
const http = require('node:http');
const https = require('node:https');

const [outsideAddress] = process.argv.slice(2);
const identity = (name) => ({ key: readFileSync(`${name}.key`), cert: readFileSync(`${name}.pem`) });

function answer(request, response) {
  const way = request.headers.via ? 'proxy' : 'direct';
  const commit = '1'.repeat(40);
  if (request.url.includes('/info/refs')) response.end(`${commit}\trefs/heads/${way}\n`);
  else response.end(request.url.endsWith('/HEAD') ? `ref: refs/heads/${way}\n` : way);
}

for (const port of [80, 8080]) http.createServer(answer).listen(port);
https.createServer(identity('outside'), answer).listen(443, outsideAddress);
for (const address of process.argv.slice(3)) https.createServer(identity('inside'), answer).listen(443, address);
