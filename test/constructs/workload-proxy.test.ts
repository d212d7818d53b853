import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { App, Chart, Include, Testing } from 'cdk8s';
import { CaBundle, checkManifests, ImageSetControllerTrust, WorkloadProxy, WorkloadProxyPatch } from 'cdk8s-noproxy';
import { Deployment } from 'cdk8s-plus-28';
import { dump } from 'js-yaml';
import { PORTABLE_CLIENTS } from '../../src/model/clients/spelling';
import {
  ALLOW_PASSWORD,
  deployment,
  ENCODED_PASSWORD,
  envOf,
  errorOf,
  goes,
  include,
  PASSWORD,
  proxy,
  PROXY_URL,
  proxyWith,
  rulesOf,
  synth,
  toEnv,
  trustedCa,
} from '../support/clusters';
import { certificate, scratch } from '../support/files';
import { WORKLOADS } from '../support/workloads';

const network = { pods: ['10.244.0.0/16'], services: ['10.96.0.0/12'] };
const through = (objects, props = {}) => {
  const result = synth((chart) => {
    const workloadProxy = new WorkloadProxy(chart, 'proxy', { proxy, network, ...props });
    workloadProxy.applyTo(chart);
    include(chart, objects);
    return workloadProxy;
  });
  const pod = result.one('Deployment')?.spec.template;
  return { ...result, pod, env: pod && envOf(pod.spec.containers[0]) };
};

test.each(WORKLOADS)(
  'every container of a $object.kind is configured, and a second time changes nothing',
  ({ object, podOf }) => {
    const { objects, one, construct } = through([object]);
    const { containers, volumes } = podOf(objects[0]);
    for (const container of containers) {
      const list = String(construct.noProxy);
      expect(envOf(container)).toMatchObject({
        HTTP_PROXY: PROXY_URL,
        http_proxy: PROXY_URL,
        HTTPS_PROXY: PROXY_URL,
        https_proxy: PROXY_URL,
        NO_PROXY: list,
        no_proxy: list,
      });
      expect(container.volumeMounts).toEqual([{ name: volumes[0].name, mountPath: '/etc/proxy-ca', readOnly: true }]);
    }
    expect(volumes[0].configMap.name).toBe(one('ConfigMap').metadata.name);
    expect(rulesOf(checkManifests(objects))).toEqual([]);
    expect(through(objects).objects).toEqual(objects);
  },
);

test('it reaches cdk8s-plus and Include, later containers, and each namespace once a chart', () => {
  const app = new App();
  const [first, second] = ['a', 'b'].map((name) => new Chart(app, name));
  const workloadProxy = new WorkloadProxy(app, 'proxy', { proxy, network });
  workloadProxy.applyTo(app);
  workloadProxy.applyTo(first);
  const plus = new Deployment(first, 'plus', { metadata: { namespace: 'shop' }, containers: [{ image: 'a' }] });
  const file = scratch({
    'in.yaml': ['shop', 'other'].map((namespace) => dump(deployment({}, { metadata: { namespace } }))).join('---\n'),
  });
  new Include(second, 'included', { url: join(file, 'in.yaml') });
  app.synthYaml();
  plus.addContainer({ name: 'late', image: 'b' });
  const objects = [first, second].flatMap((chart) => Testing.synth(chart));
  const containers = objects.flatMap(({ spec }) => spec?.template.spec.containers ?? []);
  expect(containers.map((container) => envOf(container).HTTPS_PROXY)).toEqual(Array(4).fill(PROXY_URL));
  expect(objects.filter(({ kind }) => kind === 'ConfigMap').map(({ metadata }) => metadata.namespace)).toEqual([
    'shop',
    'shop',
    'other',
  ]);
});

test('two constructs with equal props change no more than one', () => {
  const { objects } = synth((chart) => {
    include(chart, [deployment()]);
    for (const id of ['a', 'b']) new WorkloadProxy(chart, id, { proxy, network }).applyTo(chart);
  });
  expect(objects).toEqual(through([deployment()]).objects);
});

test.each(PORTABLE_CLIENTS)('%s reads the default list as it is meant', (client) => {
  const { env } = through([deployment({ args: ['--cart=http://cart:8080/', '--mail=https://mail.example.org'] })], {
    proxy: proxyWith({ noProxy: '.corp.example.com,git.example.net:8443' }),
    network: { pods: ['10.244.0.0/16', 'fd01::/48'], services: ['10.96.0.0/12', 'fd02::/112'] },
  });
  const inside = [
    '10.96.0.1',
    'kubernetes',
    'kubernetes.default',
    'a.b.svc',
    'a.b.svc.cluster.local',
    'a.b.svc.cluster.local.',
    'corp.example.com',
    'a.corp.example.com',
    'git.example.net:8443',
    'localhost',
    '127.0.0.1',
    'cart:8080',
  ];
  expect(inside.filter((host) => goes(env.no_proxy, host, client) !== 'direct')).toEqual([]);
  expect(['mail.example.org', 'example.com', '198.51.100.1'].map((host) => goes(env.no_proxy, host, client))).toEqual([
    'proxy',
    'proxy',
    'proxy',
  ]);
});

test('what no spelling can fix names the client, and is no error', () => {
  const limits = (props) =>
    through([deployment()], { proxy: proxyWith({ trustedCa: undefined }), ...props }).construct.findings.map(
      ({ severity, messageId, message }) => `${severity} ${messageId} ${message}`,
    );
  expect(limits({})).toEqual([
    expect.stringMatching(/^info no-cidrs GNU Wget.*Node fetch \(node\) cannot match CIDRs/),
  ]);
  expect(limits({ clients: ['busybox-wget'] })).toEqual([
    expect.stringMatching(/^warning no-list BusyBox wget.*never reads/),
  ]);
  expect(limits({ clients: ['go'] })).toEqual([]);
  expect(limits({ network: { services: ['fd02::/112'] } }).join()).toMatch(
    /httpx.*leaves out fd02::\/112.*Ruby.*last group of fd02::1/,
  );
});

test('named clients that can read IPv6 CIDRs get them', () => {
  expect(
    through([deployment()], { clients: ['go'], network: { services: ['10.96.0.0/12', 'fd02::/112'] } }).env.NO_PROXY,
  ).toContain('fd02::/112');
});

test('a small CIDR is written out on request, up to the limit', () => {
  const props = { network: { ...network, machines: ['10.20.40.0/29'] }, expandCidrs: true };
  expect(goes(through([deployment()], props).env.no_proxy, '10.20.40.6', 'wget')).toBe('direct');
  expect(errorOf(() => through([], { expandCidrs: ['10.244.0.0/16'] }))).toMatch(
    /65536 addresses, and the limit is 1024/,
  );
});

test("a container's own variables, entries and volumes are kept", () => {
  const own = {
    env: toEnv({
      MINE: '1',
      https_proxy: 'http://own:1',
      HTTP_PROXY: '',
      NO_PROXY: 'z.test, a.test',
      SSL_CERT_DIR: '/mine',
    }),
    volumeMounts: [{ name: 'data', mountPath: '/data' }],
  };
  const { env, pod } = through([deployment(own, { pod: { volumes: [{ name: 'data', emptyDir: {} }] } })]);
  expect(env).toMatchObject({
    MINE: '1',
    https_proxy: 'http://own:1',
    HTTPS_PROXY: 'http://own:1',
    HTTP_PROXY: PROXY_URL,
    SSL_CERT_DIR: '/mine:/etc/proxy-ca',
    no_proxy: env.NO_PROXY,
  });
  expect(env.NO_PROXY).toMatch(/^z\.test,a\.test,\.cluster\.local/);
  expect([pod.spec.volumes[0].name, pod.spec.containers[0].volumeMounts[0].name]).toEqual(['data', 'data']);
});

test('a list from another object is kept by reference', () => {
  const valueFrom = { configMapKeyRef: { name: 'site', key: 'list' } };
  const { env, objects } = through([deployment({ env: [{ name: 'NO_PROXY', valueFrom }] })]);
  expect(Object.entries(env)[0]).toEqual(['OWN_NO_PROXY', valueFrom]);
  expect(env.no_proxy).toMatch(/^\$\(OWN_NO_PROXY\),\.cluster\.local/);
  expect(through(objects).objects).toEqual(objects);
});

test('a list that only repeats the other adds nothing, and an own CA variable is kept with a warning', () => {
  const { env, construct } = through([
    deployment({ env: toEnv({ NO_PROXY: 'a.test', no_proxy: '$(NO_PROXY)', NODE_EXTRA_CA_CERTS: '/own.pem' }) }),
  ]);
  expect(env).toMatchObject({
    NO_PROXY: `a.test,${construct.noProxy}`,
    no_proxy: env.NO_PROXY,
    NODE_EXTRA_CA_CERTS: '/own.pem',
  });
  expect(rulesOf(construct.findings)).toEqual(['left-alone']);
});

test('the items of a List are reached, and a construct that is applied to nothing is refused', () => {
  const { one } = through([{ apiVersion: 'v1', kind: 'List', items: [deployment()] }]);
  expect(one('List').items[0].spec).toEqual(through([deployment()]).one('Deployment').spec);
  expect(one('ConfigMap').metadata.namespace).toBe('shop');
  const forgetful = (chart) => [include(chart, [deployment()]), new WorkloadProxy(chart, 'proxy', { proxy, network })];
  expect(() => synth(forgetful)).toThrow('applied to nothing');
});

test('a workload or a container opts out', () => {
  const skipping = (value) =>
    deployment(
      {},
      {
        metadata: { annotations: { 'cdk8s-noproxy/skip': value } },
        pod: { initContainers: [{ name: 'mesh', image: 'a' }] },
      },
    );
  expect(through([skipping('true')]).objects).toEqual([skipping('true')]);
  const { pod, env } = through([skipping('mesh')]);
  expect([pod.spec.initContainers, env.HTTP_PROXY]).toEqual([[{ name: 'mesh', image: 'a' }], PROXY_URL]);
});

test.each([{}, { trustedCaName: 'site-ca' }])('with %j a changed CA changes the pod template', (props) => {
  const next = proxyWith({ trustedCa: CaBundle.fromPem(certificate('next-ca')) });
  expect(through([deployment()], { ...props, proxy: next }).pod).not.toEqual(through([deployment()], props).pod);
});

test('Java gets its properties, added to what is there', () => {
  const { env, objects } = through([
    deployment({ env: toEnv({ JAVA_TOOL_OPTIONS: '-Xmx1g -Dhttp.nonProxyHosts=own.test' }) }),
  ]);
  expect(env.JAVA_TOOL_OPTIONS).toMatch(
    /^-Xmx1g -Dhttp\.nonProxyHosts=own\.test\|\S+ -Dhttp\.proxyHost=proxy\.example\.com -Dhttp\.proxyPort=8080 -Dhttps\.proxyHost/,
  );
  const hosts = /nonProxyHosts=(\S+)/.exec(env.JAVA_TOOL_OPTIONS)[1];
  expect(['10.111.0.9', '10.244.1.1', 'a.b.svc', '10.112.0.1'].map((host) => goes(hosts, host, 'java'))).toEqual([
    'direct',
    'direct',
    'direct',
    'proxy',
  ]);
  expect(through(objects).objects).toEqual(objects);
  expect(through([deployment()]).env.JAVA_TOOL_OPTIONS).toBeUndefined();
  expect(through([deployment({ image: 'eclipse-temurin:21' })]).env.JAVA_TOOL_OPTIONS).toContain('proxyHost');
});

test('a list for node has each domain in both forms, as Node 22 takes neither for the other', () => {
  const { env } = through([deployment()], { clients: ['node'], additionalNoProxy: ['a.test', '.b.test'] });
  expect(env.no_proxy.split(',')).toEqual(expect.arrayContaining(['a.test', '.a.test', 'b.test', '.b.test', '.svc']));
});

describe('trust', () => {
  test('by default nothing replaces the public roots', () => {
    const { env, one } = through([deployment()]);
    expect(Object.keys(env).filter((name) => /CERT_FILE|CA_BUNDLE/.test(name))).toEqual([]);
    expect([env.GIT_SSL_CAPATH, env.GIT_SSL_CAINFO]).toEqual(['/etc/proxy-ca', undefined]);
    expect(env.SSL_CERT_DIR.split(':').slice(0, 2)).toEqual(['/etc/proxy-ca', '/etc/ssl/certs']);
    expect(one('ConfigMap').data['ca-bundle.crt']).toBe(trustedCa.pem);
    expect(errorOf(() => through([], { trust: { mode: 'add', mountPath: '/etc/ssl/certs' } }))).toMatch(
      /hides the image's public roots/,
    );
  });

  test("Debian's file for git is taken back from an earlier run, and stays where it is the container's own", () => {
    const file = '/etc/ssl/certs/ca-certificates.crt';
    const earlier = through([deployment()]).objects;
    const { env } = earlier.find(({ kind }) => kind === 'Deployment').spec.template.spec.containers[0];
    Object.assign(
      env.find(({ name }) => name === 'GIT_CONFIG_PARAMETERS'),
      { name: 'GIT_SSL_CAINFO', value: file },
    );
    expect(through(earlier).env).toEqual(through([deployment()]).env);
    const own = through([deployment({ env: toEnv({ GIT_SSL_CAINFO: file }) })]).objects;
    expect(through(own).env.GIT_SSL_CAINFO).toBe(file);
  });

  test.each([
    ['no-key-usage', 'keyUsage'],
    ['uncritical-constraints', 'critical basicConstraints'],
  ])('the CA %s, which Python 3.13 refuses, is named where Python may run', (name, lacked) => {
    const about = (findings) => findings.filter(({ messageId }) => messageId === 'strict-ca');
    const said = (image, props) => {
      const own = proxyWith({ trustedCa: CaBundle.fromPem(certificate(name)) });
      const { construct, objects } = through([deployment({ image })], { proxy: own, ...props });
      for (const { message } of about(construct.findings)) expect(message).toContain(lacked);
      return [construct.findings, checkManifests(objects)].map((each) => about(each).map(({ severity }) => severity));
    };
    expect(said('python:3.13-slim')).toEqual([['warning'], ['warning']]);
    expect(said('web', { clients: ['python-httpx'] })).toEqual([['warning'], []]);
    expect(said('python:3.12-slim')).toEqual([['info'], []]);
    expect(said('web', { clients: ['go'] })).toEqual([[], []]);
  });

  test('a replacing bundle is complete, or acknowledged', () => {
    const trust = { mode: 'replace', mountPath: '/opt/roots' };
    expect(() => through([deployment()], { trust })).toThrow('Give trust.publicRoots');
    const acknowledge = { 'hidden-public-roots': 'The proxy re-signs every site.' };
    expect(rulesOf(through([deployment()], { trust, acknowledge }).construct.findings)).toEqual([]);
    const { env, one, construct } = through([deployment()], {
      trust: { ...trust, publicRoots: CaBundle.fromPem(rootCertificates) },
    });
    expect(env).toMatchObject({
      SSL_CERT_FILE: '/opt/roots/ca-bundle.crt',
      REQUESTS_CA_BUNDLE: '/opt/roots/ca-bundle.crt',
    });
    expect(one('ConfigMap').data['ca-bundle.crt']).toBe(CaBundle.fromPem(trustedCa.pem, ...rootCertificates).pem);
    expect(rulesOf(construct.findings)).toEqual([]);
  });

  test("OpenShift's bundle is asked for, with no data of ours", () => {
    const { one, env } = through([deployment()], { trust: { mode: 'openshift' } });
    expect(one('ConfigMap').metadata.labels).toEqual({ 'config.openshift.io/inject-trusted-cabundle': 'true' });
    expect([one('ConfigMap').data, env.SSL_CERT_FILE]).toEqual([
      undefined,
      '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
    ]);
  });
});

test('credentials come only from a Secret', () => {
  const withLogin = { proxy: proxyWith({ credentials: { username: 'jo', password: PASSWORD } }) };
  expect(errorOf(() => through([deployment()], withLogin))).toMatch(/exposed-credentials/);
  const { objects, one, env } = through([deployment({ command: ['java'] })], {
    ...withLogin,
    acknowledge: ALLOW_PASSWORD,
  });
  expect(one('Secret').stringData.HTTPS_PROXY).toBe(`http://jo:${ENCODED_PASSWORD}@proxy.example.com:8080`);
  expect(env.https_proxy).toEqual({ secretKeyRef: { name: one('Secret').metadata.name, key: 'HTTPS_PROXY' } });
  expect(JSON.stringify(objects.filter(({ kind }) => kind !== 'Secret'))).not.toContain('p%40ss');

  const own = through([deployment()], { proxy: proxyWith({ credentials: { secretName: 'login' } }) });
  expect([own.env.HTTP_PROXY, own.one('Secret')]).toEqual([
    { secretKeyRef: { name: 'login', key: 'HTTP_PROXY' } },
    undefined,
  ]);
});

describe('patches', () => {
  test('a WorkloadProxy over the same chart leaves a patch alone', () => {
    const { objects } = synth((chart) => new ImageSetControllerTrust(chart, 'trust', { proxy }));
    expect(through(objects).objects).toEqual(objects);
  });

  test('a patch names only what it sets, and is never pruned', () => {
    const { one } = synth(
      (chart) =>
        new WorkloadProxyPatch(chart, 'patch', {
          proxy,
          network,
          target: { name: 'theirs', namespace: 'ops', containers: ['manager'] },
        }),
    );
    const { metadata, spec } = one('Deployment');
    expect(Object.keys(spec)).toEqual(['template']);
    expect(Object.keys(spec.template.spec.containers[0])).toEqual(['env', 'name', 'volumeMounts']);
    expect(metadata.annotations).toMatchObject({
      'argocd.argoproj.io/sync-options': expect.stringMatching(/ServerSideApply=true.*Prune=false/),
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    });
    expect(one('ConfigMap').metadata.namespace).toBe('ops');
  });

  test("the image set controller's ConfigMap comes only on request, and caCerts is the other method", () => {
    const trust = (props) => synth((chart) => new ImageSetControllerTrust(chart, 'trust', { proxy, ...props }));
    expect(trust({ configMap: 'inject' }).one('ConfigMap').metadata).toMatchObject({
      name: 'trusted-ca-bundle',
      labels: { 'config.openshift.io/inject-trusted-cabundle': 'true' },
    });
    expect(rulesOf(trust({ configMap: 'bundle' }).construct.findings)).toEqual(['hidden-public-roots']);
    const { one } = trust({ configMap: 'bundle' });
    expect(one('ConfigMap').metadata.name).toMatch(/^image-set-ca-/);
    expect(one('Deployment').spec.template.spec.volumes[0].configMap.name).toBe(one('ConfigMap').metadata.name);
    expect(trust({ method: 'caCerts', namespace: 'mce' }).objects).toMatchObject([
      { metadata: { name: 'cluster-image-set-git-repo', namespace: 'mce' }, data: { caCerts: trustedCa.pem } },
    ]);
    expect(errorOf(() => trust({ method: 'caCerts', proxy: proxyWith({ trustedCa: undefined }) }))).toMatch(
      /proxy\.trustedCa/,
    );
  });
});

test('it replaces what an earlier synth wrote, but not what another construct of this one did', () => {
  const network = { services: ['10.96.0.0/12'] };
  const next = proxyWith({ httpProxy: 'http://gateway.example.com:3128' });
  const through = (objects, ...proxies) =>
    synth((chart) => {
      include(chart, objects);
      proxies.forEach((each, index) =>
        new WorkloadProxy(chart, `proxy-${index}`, { proxy: each, network }).applyTo(chart),
      );
    }).objects;
  const urlOf = ([{ spec }]) => envOf(spec.template.spec.containers[0]).HTTPS_PROXY;
  expect(urlOf(through(through([deployment()], proxy), next))).toBe(next.httpsProxy);
  expect(urlOf(through([deployment()], proxy, next))).toBe(proxy.httpsProxy);
});
