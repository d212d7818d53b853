// Usage: node origin.js LAYERS NAME=ADDRESS…, where NAME.pem and NAME.key are in the working folder.
// On each address it is a read-only image registry, an admission webhook that allows all, and an empty extension API.
// It also serves the files of the folder downloads.
const { Buffer } = require('node:buffer');
const { createHash } = require('node:crypto');
const { existsSync, readdirSync, readFileSync } = require('node:fs');
const { createServer } = require('node:https');
const { basename, join } = require('node:path');
const { json } = require('node:stream/consumers');

const [layers, ...listeners] = process.argv.slice(2);
const blobs = new Map();
/** By the last part of a repository's name. Every tag is the same image. */
const images = new Map();

function store(type, content) {
  const body = Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content));
  const mediaType = `application/vnd.oci.image.${type}`;
  const digest = `sha256:${createHash('sha256').update(body).digest('hex')}`;
  blobs.set(digest, { mediaType, body });
  return { mediaType, digest, size: body.length };
}

for (const file of readdirSync(layers)) {
  const name = basename(file, '.tar');
  const layer = store('layer.v1.tar', readFileSync(join(layers, file)));
  const config = store('config.v1+json', {
    architecture: process.arch === 'x64' ? 'amd64' : process.arch,
    os: 'linux',
    config: { Entrypoint: [`/usr/local/bin/${name}`], Env: ['PATH=/usr/local/bin:/bin'] },
    rootfs: { type: 'layers', diff_ids: [layer.digest] },
  });
  images.set(name, store('manifest.v1+json', { schemaVersion: 2, config, layers: [layer] }).digest);
}

function serveImage(url, response) {
  const [, name, reference] = /([^/]+)\/(?:manifests|blobs)\/([^/?]+)/.exec(url) ?? [];
  const digest = blobs.has(reference) ? reference : images.get(name);
  if (!digest) return response.writeHead(404).end();
  const { mediaType, body } = blobs.get(digest);
  const headers = { 'content-type': mediaType, 'content-length': body.length, 'docker-content-digest': digest };
  response.writeHead(200, headers).end(body);
}

async function serve(request, response) {
  const { url } = request;
  const reply = (value) => response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(value));
  if (url.startsWith('/v2/')) return serveImage(url, response);
  if (url.startsWith('/admit')) {
    const { apiVersion, kind, request: asked } = await json(request);
    return reply({ apiVersion, kind, response: { uid: asked.uid, allowed: true } });
  }
  if (url.startsWith('/apis/'))
    return reply({ apiVersion: 'v1', kind: 'APIResourceList', groupVersion: 'boot.test/v1', resources: [] });
  const download = join('downloads', basename(url));
  if (url.startsWith('/downloads/') && existsSync(download)) return response.end(readFileSync(download));
  response.writeHead(url === '/' ? 200 : 404).end('outside\n');
}

for (const [name, address] of listeners.map((listener) => listener.split('='))) {
  const identity = { cert: readFileSync(`${name}.pem`), key: readFileSync(`${name}.key`) };
  createServer(identity, (request, response) => serve(request, response).catch(() => response.destroy())).listen(
    443,
    address,
  );
}
