import { join } from 'node:path';
import { succeed } from '../support/cli';
import { scratch } from '../support/files';
import { tool } from '../support/tools';

const built = scratch();
const python = (code) => () => [tool('clients', 'python'), '-c', `import sys; url = sys.argv[1]; ${code}`];
const FETCH =
  'fetch(process.argv[1]).then(async (r) => (r.ok ? console.log(await r.text()) : Promise.reject(new Error(`status ${r.status}`))))';

/** For each real client: the model that predicts it, and the command that prints the body of the URL after it. */
export const CLIENTS = {
  curl: ['curl', () => [tool('clients', 'curl'), '-sSfg']],
  "Debian's curl": ['curl', () => ['/usr/bin/curl', '-sSfg']],
  wget: ['wget', () => ['wget', '-O-', '--tries=1']],
  git: ['curl', () => ['git', 'ls-remote']],
  urllib: ['python-urllib', python('import urllib.request as r; print(r.urlopen(url).read().decode())')],
  requests: ['python-requests', python('import requests; r = requests.get(url); r.raise_for_status(); print(r.text)')],
  httpx: ['python-httpx', python('import httpx; print(httpx.get(url).raise_for_status().text)')],
  ruby: ['ruby', () => ['ruby', '-rnet/http', '-e', 'r = Net::HTTP.get_response(URI(ARGV[0])); r.value; puts r.body']],
  java: ['java', () => ['java', '-Xshare:auto', '-XX:TieredStopAtLevel=1', '-cp', built, 'Get']],
  go: ['go', () => [join(built, 'get')]],
  node: ['node', () => [tool('clients', 'node'), '-e', FETCH]],
  'Node 22': [undefined, () => [tool('pipelines', 'node'), '-e', FETCH]],
};

export function buildGo() {
  const env = { GOCACHE: join(built, 'cache'), GOTOOLCHAIN: 'local', CGO_ENABLED: '0', GOFLAGS: '-buildvcs=false' };
  succeed(tool('clients', 'go'), ['build', '-o', join(built, 'get'), join(__dirname, 'clients', 'get.go')], { env });
}

export function buildClients() {
  buildGo();
  succeed('javac', ['-d', built, join(__dirname, 'clients', 'Get.java')]);
}
