/** `npm run bench`. Needs helm and GNU time on the PATH. docs/performance.md has the method. */
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump, loadAll } from 'js-yaml';
import { type Job, measure, run } from './measure';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const root = join(__dirname, '..');
const folder = mkdtempSync(join(tmpdir(), 'bench-'));
const at = (name: string): string => join(folder, name);
const ca = join(root, 'examples', 'proxy-ca.pem');
const cli = [process.execPath, join(root, 'lib', 'cli', 'main.js')];
const names = (count: number): string[] => Array.from({ length: count }, (_, index) => `c${index}`);

function writeFleet(count: number): void {
  const defaults = {
    releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.20.4-multi',
    baseDomain: 'example.com',
    managementAppsDomain: 'apps.mgmt.example.com',
    platform: { type: 'KubeVirt' },
    network: { machines: ['10.128.0.0/14'] },
  };
  const fleet = {
    version: 1,
    proxy: { httpProxy: 'http://proxy.example.com:8080', noProxy: ['.corp.example.com'], trustedCa: ca },
    defaults: { HostedCluster: defaults },
    clusters: names(count).map((name) => ({
      kind: 'HostedCluster',
      name,
      apiServer: { host: `api.${name}.example.com` },
    })),
  };
  writeFileSync(at(`fleet-${count}.yaml`), dump(fleet));
  const values = { ca: readFileSync(ca, 'utf8'), clusters: names(count).map((name) => ({ name })) };
  writeFileSync(at(`values-${count}.yaml`), dump(values));
}

function objectsIn(output: string): unknown[] {
  return readdirSync(output).flatMap((name) => loadAll(readFileSync(join(output, name), 'utf8')));
}

/** As kubectl dumps them: as they are, with an entry more in each tenth, and each with a finding to locate. */
function writeDumps(count: number): void {
  const text = dump(
    { apiVersion: 'v1', kind: 'List', items: objectsIn(at(`out-${count}`)) },
    { lineWidth: -1, noArrayIndent: true },
  );
  writeFileSync(at(`live-${count}.yaml`), text);
  writeFileSync(at(`next-${count}.yaml`), text.replace(/,api\.c\d*0\.example\.com,/g, '$&git.example.net,'));
  writeFileSync(at(`dump-${count}.yaml`), text.replace(/,api\.c\d+\.example\.com,/g, ','));
}

/** Manifests that have nothing to do with a proxy, a hundred to a folder, and one that has. */
function writeTree(count: number): void {
  const text = readFileSync(join(root, 'examples', 'deployment.yaml'), 'utf8').replace(/^#.*\n/gm, '');
  for (let index = 0; index < count; index++) {
    const app = join(at('tree'), `app-${Math.floor(index / 100)}`);
    mkdirSync(app, { recursive: true });
    const settings = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: `c${index}` },
      data: Object.fromEntries(names(30).map((name) => [name, `value of ${name}`])),
    };
    writeFileSync(join(app, `${index}.yaml`), index % 2 ? text : dump(settings));
  }
  writeFileSync(join(at('tree'), '.gitignore'), 'dist/\n*.tmp\n');
  cpSync(at('out-1/c0.clusters.yaml'), join(at('tree'), 'cluster.yaml'));
}

/** A journal in which one line of a hundred is an error, each time for another host. */
function writeJournal(count: number): void {
  const line = (index: number): string =>
    `Jan 12 09:10:11 node-1 kubelet[812]: I0112 09:10:11.120 812 ${
      index % 100
        ? `reconciler.go:251] "Volume attached" pod="shop/web-${index}" volume="kube-api-access" device=""`
        : `reflector.go:123] Failed to list *v1.Node: Get "https://api-${index}.example.com:6443/api/v1/nodes": Forbidden`
    }\n`;
  writeFileSync(at(`journal-${count}`), Array.from({ length: count }, (_, index) => line(index)).join(''));
}

/** Deployments of one container each, in one namespace. */
function writeWorkloads(count: number): void {
  const text = readFileSync(join(root, 'examples', 'deployment.yaml'), 'utf8');
  const [deployment] = loadAll(text).filter((object) => (object as { kind?: string })?.kind === 'Deployment');
  const objects = names(count).map((name) => ({ ...(deployment as object), metadata: { name, namespace: 'shop' } }));
  writeFileSync(at(`workloads-${count}.yaml`), objects.map((object) => dump(object)).join('---\n'));
}

/** One at a time, so that a failure shows one object and not thousands. */
function assertSameObjects(expected: unknown[], actual: unknown[]): void {
  const byName = (objects: unknown[]): Map<string, unknown> =>
    new Map(
      (objects as { kind: string; metadata: { name: string } }[]).map((each) => [
        `${each.kind}/${each.metadata.name}`,
        each,
      ]),
    );
  const found = byName(actual);
  for (const [name, object] of byName(expected)) deepStrictEqual(found.get(name), object);
  deepStrictEqual(actual.length, expected.length);
}

const synth = (count: number): Job => ({
  command: [...cli, 'synth', at(`fleet-${count}.yaml`), '--out', at(`out-${count}`)],
  output: at(`out-${count}`),
});
const check = (name: string, exitCode = 0): Job => ({ command: [...cli, 'check', at(name)], exitCode });
const importing = (count: number): Job => ({
  command: [...cli, 'import', at(`live-${count}.yaml`), '--out', at(`imported-${count}`)],
  output: at(`imported-${count}`),
});
const diff = (count: number): Job => ({
  command: [...cli, 'diff', at(`live-${count}.yaml`), at(`next-${count}.yaml`)],
});
const component = (count: number): Job => ({
  command: [...cli, 'inject', at('fleet-1.yaml'), '--cluster', 'c0', '--component', at(`component-${count}`)],
  input: at(`workloads-${count}.yaml`),
  output: at(`component-${count}`),
});
const log = (count: number): Job => ({ command: [...cli, 'explain', '--log', at(`journal-${count}`)] });
const helm = (count: number): string[] => [
  'helm',
  'template',
  join(__dirname, 'chart'),
  '--values',
  at(`values-${count}.yaml`),
];
const constructs: Job = {
  command: [process.execPath, join(__dirname, 'with-constructs.js'), '1000', ca, at('constructs')],
};

try {
  for (const count of [1, 1000, 10_000]) {
    writeFleet(count);
    run(synth(count), folder);
    writeDumps(count);
  }
  writeTree(20_000);
  for (const count of [2000, 6000]) writeWorkloads(count);
  for (const count of [100_000, 1_000_000]) writeJournal(count);
  const objects = objectsIn(at('out-1000'));
  writeFileSync(at('objects.json'), JSON.stringify(objects));
  run(constructs, folder);
  assertSameObjects(objects, objectsIn(at('constructs')));
  assertSameObjects(
    objects,
    loadAll(execFileSync('helm', helm(1000).slice(1), { encoding: 'utf8', maxBuffer: Infinity })),
  );

  const timed = {
    ...measure(
      {
        node: { command: [process.execPath, '-e', '0'] },
        'check one': check('out-1000/c0.clusters.yaml'),
        'synth one': synth(1),
      },
      ROUNDS * 4,
      folder,
    ),
    ...measure(
      {
        grep: { command: ['grep', '-rli', 'proxy', at('tree')] },
        tree: check('tree'),
        helm: { command: helm(1000) },
        synth: synth(1000),
        check: check('out-1000'),
        constructs,
        ApiObjects: {
          command: [process.execPath, join(__dirname, 'with-api-objects.js'), at('objects.json'), at('bare')],
        },
        dump: check('dump-1000.yaml', 1),
        live: check('live-1000.yaml'),
        import: importing(1000),
        diff: diff(1000),
      },
      ROUNDS,
      folder,
    ),
    ...measure(
      {
        'helm 10,000': { command: helm(10_000) },
        'synth 10,000': synth(10_000),
        'check 10,000': check('out-10000'),
        'dump 10,000': check('dump-10000.yaml', 1),
        'import 10,000': importing(10_000),
        'diff 10,000': diff(10_000),
        component: component(2000),
        'component 6,000': component(6000),
        log: log(100_000),
        'log 1,000,000': log(1_000_000),
      },
      Math.min(ROUNDS, 3),
      folder,
    ),
  };
  const m = {
    ...timed,
    'tree, less start-up': { ...timed.tree, seconds: timed.tree.seconds - timed['check one'].seconds },
  };
  // Each piece of work, and what it is compared with.
  const pairs = [
    ['synth one', 'node'],
    ['check one', 'node'],
    ['tree, less start-up', 'grep'],
    ['synth', 'helm'],
    ['constructs', 'ApiObjects'],
    ['check', 'helm'],
    ['synth 10,000', 'helm 10,000'],
    ['check 10,000', 'check'],
    ['dump 10,000', 'dump'],
    ['import', 'live'],
    ['diff', 'live'],
    ['import 10,000', 'import'],
    ['diff 10,000', 'diff'],
    ['component 6,000', 'component'],
    ['log 1,000,000', 'log'],
  ] as const;
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
  console.table(
    pairs.map(([work, other]) => {
      const fixed = (value: number): number => Number(value.toFixed(2));
      return {
        work,
        seconds: fixed(m[work].seconds),
        MB: Math.round(m[work].megabytes),
        'compared with': other,
        'its seconds': fixed(m[other].seconds),
        'its MB': Math.round(m[other].megabytes),
        ratio: fixed(m[work].seconds / m[other].seconds),
      };
    }),
  );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
