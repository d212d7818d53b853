import { CaBundle, checkManifests, ClusterProxy } from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { generate } from '../../src/generate/pipeline';
import { CLUSTER_PROXY } from '../../src/generate/recipes';
import {
  ALLOW_PASSWORD,
  errorOf,
  goes,
  HOSTED,
  hosted,
  include,
  kept,
  KUBEADM,
  kubeadm,
  PASSWORD,
  proxy,
  PROXY_URL,
  proxyWith,
  rulesOf,
  synth,
  trustedCa,
  VKS,
  vks,
  withLoginInDropIn,
} from '../support/clusters';
import { certificate, incident } from '../support/files';

const through = (objects, props = {}) =>
  synth((chart) => {
    const clusterProxy = new ClusterProxy(chart, 'proxy', { proxy, ...props });
    clusterProxy.applyTo(chart);
    include(chart, objects);
    return clusterProxy;
  });
const siteProxy = (props = {}) =>
  proxyWith({ httpProxy: 'http://proxy.corp.example:3128', noProxy: '.corp.example', trustedCa: undefined, ...props });
const live = (name, which = 'good') => loadAll(incident(name, which));

test.each([
  ['HostedCluster', hosted, { managementAppsDomain: HOSTED.managementAppsDomain }],
  ['VksCluster', vks, { network: VKS.network }],
  ['KubeadmCluster', kubeadm, { network: KUBEADM.network }],
])('on a plain %s it writes what the construct does, and a second time nothing', (_, kind, props) => {
  const specs = (objects) =>
    JSON.parse(
      JSON.stringify(objects.map(({ kind, spec, data }) => ({ kind, spec, data }))).replace(/red-workers-\w{8}/g, ''),
    );
  const { objects, construct } = through(kind({ proxy: undefined }).objects, props);
  expect(specs(objects)).toEqual(specs(kind().objects));
  expect(construct.findings).toEqual([]);
  expect(through(objects, props).objects).toEqual(objects);
});

test.each([
  'hostedcluster-api-tunnelled-through-proxy',
  'vks-api-endpoint-not-exempt',
  'kubeadm-drop-in-without-restart',
])('the live cluster of %s stays as it is', (name) => {
  expect(through(live(name), { proxy: siteProxy({ httpProxy: 'http://PROXY.corp.example:3128/' }) }).objects).toEqual(
    live(name).map(kept),
  );
});

test('a CA that is already trusted keeps its name, and the absent field stays absent', () => {
  const objects = live('hostedcluster-proxy-ca-expired');
  const props = { proxy: siteProxy({ trustedCa: CaBundle.fromPem(objects[1].data['ca-bundle.crt']) }) };
  expect(through(objects, props).objects).toEqual(objects.map(kept));

  expect(() => through([objects[0]], props)).toThrow(/not among the objects.*left-alone/);
  const alone = through([objects[0]], { ...props, acknowledge: { 'left-alone': 'It has the CA.' } });
  expect(alone.objects.map(({ spec }) => spec)).toEqual([objects[0].spec]);
});

test('a new CA joins the old under a new name', () => {
  const objects = live('hostedcluster-proxy-ca-expired');
  const { one, all } = through(objects, { proxy: siteProxy({ trustedCa }) });
  const [old, added] = all('ConfigMap');
  expect(old).toEqual(kept(objects[1]));
  expect(one('HostedCluster').spec.configuration.proxy.trustedCA.name).toBe(added.metadata.name);
  expect(added.data['ca-bundle.crt']).toBe(CaBundle.fromPem(trustedCa.pem, old.data['ca-bundle.crt']).pem);
});

test.each([
  ['hostedcluster-api-tunnelled-through-proxy', /noProxy":"10\.40\.8\.0\/24,\.corp\.example,[^"]*172\.20\.0\.1/],
  ['vks-api-endpoint-not-exempt', /"10\.60\.0\.0\/24","10\.60\.4\.10"\]/],
  ['kubeadm-service-cidr-not-exempt', /10\.244\.0\.0\/16,10\.96\.0\.0\/12/],
  ['kubeadm-drop-in-without-restart', /systemctl restart containerd/],
  ['kubeadm-webhooks-svc-suffix-not-exempt', /10\.96\.0\.0\/12,\.svc/],
])('%s is mended by adding at the end', (name, expected) => {
  const { objects } = through(live(name, 'bad'), { proxy: siteProxy() });
  expect(JSON.stringify(objects)).toMatch(expected);
  expect(rulesOf(checkManifests(objects))).toEqual([]);
});

test('a list that lacks only a precaution stays as it is', () => {
  const objects = live('kubeadm-service-cidr-not-exempt');
  const [file] = objects[1].spec.kubeadmConfigSpec.files;
  file.content = file.content.replace('10.244.0.0/16,', '');
  expect(through(objects, { proxy: siteProxy() }).objects[1].spec).toEqual(objects[1].spec);
});

describe('a running cluster', () => {
  const specsOf = (objects) => objects.map(({ spec, data }) => spec ?? data);
  const edited = ({ objects }, from, to) => JSON.parse(JSON.stringify(objects).replaceAll(from, to));
  const without = (key) => {
    const { objects, one } = hosted();
    delete one('HostedCluster').spec.configuration.proxy[key];
    return objects;
  };

  test('stays as it is without a URL for plain HTTP, and gains one for HTTPS', () => {
    expect(specsOf(through(without('httpProxy')).objects)).toEqual(specsOf(without('httpProxy')));
    expect(specsOf(through(without('httpsProxy')).objects)).toEqual(specsOf(hosted().objects));
  });

  test.each([hosted, vks, kubeadm])("gets the proxy's new port", (make) => {
    const { objects } = through(make().objects, { proxy: proxyWith({ httpProxy: 'http://proxy.example.com:3128' }) });
    expect(JSON.stringify(objects)).toContain('proxy.example.com:3128');
    expect(JSON.stringify(objects)).not.toContain('proxy.example.com:8080');
  });

  test("stays as it is with its mirror's port in the list", () => {
    const props = { registryMirrors: [{ source: 'quay.io', mirror: 'mirror.example.net:8443/ocp' }] };
    const objects = edited(kubeadm(props), 'mirror.example.net', 'mirror.example.net:8443');
    expect(JSON.stringify(objects)).toContain(',mirror.example.net:8443,');
    expect(specsOf(through(objects).objects)).toEqual(specsOf(objects));
  });

  test.each([
    ['the CA', ({ path }) => !path.includes('proxy-ca')],
    ['the proxy', ({ path }) => !path.includes('.service.d')],
  ])('whose pool alone lacks %s gets it there', (_, keeps) => {
    const { objects, one } = kubeadm();
    const { spec } = one('KubeadmConfigTemplate').spec.template;
    const paths = spec.files.map(({ path }) => path).sort();
    spec.files = spec.files.filter(keeps);
    const { files } = through(objects).one('KubeadmConfigTemplate').spec.template.spec;
    expect(files.map(({ path }) => path).sort()).toEqual(paths);
  });

  const blockOf = (objects, props) => through(objects, props).one('HostedCluster').spec.configuration.proxy;

  test.each([
    ['httpProxy', 'http://next.example.com:8080'],
    ['httpsProxy', 'http://next.example.com:8080'],
    ['httpsProxy', 'https://proxy.example.com:8080'],
  ])('gets a new %s alone: %s', (key, url) => {
    const urls = { httpProxy: PROXY_URL, httpsProxy: PROXY_URL, [key]: url };
    expect(blockOf(hosted().objects, { proxy: proxyWith(urls) })).toMatchObject(urls);
  });

  test('keeps another spelling of its login', () => {
    const props = {
      proxy: proxyWith({ credentials: { username: 'jo', password: 'a!b' } }),
      acknowledge: ALLOW_PASSWORD,
    };
    expect(blockOf(edited(hosted(props), 'a%21b', 'a!b'), props).httpProxy).toBe(
      'http://jo:a!b@proxy.example.com:8080',
    );
  });

  test('gets a pinned list, though its own suffices', () => {
    const pinnedNoProxy = `${hosted().construct.noProxy},pinned.test`;
    expect(blockOf(hosted().objects, { pinnedNoProxy }).noProxy).toBe(pinnedNoProxy);
  });

  test('gains a new entry beside a placeholder, which may not hold it', () => {
    const objects = edited(hosted(), ',.svc,', ',.svc,${MORE},');
    expect(blockOf(objects, { additionalNoProxy: 'new.test' }).noProxy).toMatch(/\$\{MORE\}.*,new\.test$/);
  });

  test('gets what the platform would add only when its list changes anyway', () => {
    const objects = edited(hosted(), ',.svc,', ',');
    expect(blockOf(objects).noProxy).not.toContain('.svc');
    expect(blockOf(objects, { additionalNoProxy: 'new.test' }).noProxy).toMatch(/,\.svc,new\.test$/);
  });

  test('gets its CA under a new trustedCaName', () => {
    expect(blockOf(hosted().objects, { trustedCaName: 'renamed' }).trustedCA).toEqual({ name: 'renamed' });
  });

  test('is refused a name for its CA that a different ConfigMap has', () => {
    const metadata = { name: 'taken', namespace: 'clusters' };
    const objects = [...hosted().objects, { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { own: 'kept' } }];
    expect(errorOf(() => through(objects, { trustedCaName: 'taken' }))).toContain('already a different ConfigMap');
  });

  test("is refused while its API server's address is unknown", () => {
    const { objects, one } = hosted();
    one('HostedCluster').spec.services[0].servicePublishingStrategy = { type: 'LoadBalancer' };
    expect(errorOf(() => through(objects))).toMatch(/apiServer\.host: .*\[unknown-destination\]/);
  });

  test('keeps the order of service networks that only the props give, as the first holds the API', () => {
    const { objects, one } = kubeadm();
    delete one('Cluster').spec.clusterNetwork;
    const network = { services: ['10.99.0.0/16', '10.100.0.0/16'] };
    const {
      objects: [cluster],
    } = generate(CLUSTER_PROXY, { proxy, network }, objects);
    expect(cluster.metadata.annotations['cdk8s-noproxy/services']).toBe('10.99.0.0/16,10.100.0.0/16');
  });

  test('is refused a login from a Secret that its platform cannot take', () => {
    const props = { proxy: proxyWith({ credentials: { secretName: 'login' } }) };
    expect(errorOf(() => through(hosted().objects, props))).toContain('from a Secret');
  });

  test('follows a CA that is referred to by a new name', () => {
    const referring = (name) => ({ proxy: proxyWith({ trustedCa: CaBundle.existing(name) }) });
    const { one } = through(hosted(referring('old')).objects, referring('new'));
    expect(one('HostedCluster').spec.configuration.proxy.trustedCA).toEqual({ name: 'new' });
  });
});

test("a drop-in's other settings are kept", () => {
  const objects = live('kubeadm-service-cidr-not-exempt', 'bad');
  objects[1].spec.kubeadmConfigSpec.files[0].content += 'LimitNOFILE=9\nEnvironment="GODEBUG=x"\n';
  const { content } = through(objects, { proxy: siteProxy() }).objects[1].spec.kubeadmConfigSpec.files[0];
  expect(content).toMatch(/^\[Service\]\nLimitNOFILE=9\nEnvironment="GODEBUG=x"\nEnvironment="HTTP_PROXY/);
  expect(content.match(/NO_PROXY/g)).toHaveLength(1);
});

describe.each([
  ['password', { username: 'jo', password: PASSWORD }],
  ['placeholder', { placeholder: '${LOGIN}' }],
])('a kubeadm cluster with a %s', (_, credentials) => {
  const props = { proxy: proxyWith({ credentials }), acknowledge: ALLOW_PASSWORD };

  test('stays as it is', () => {
    const { objects } = kubeadm(props);
    expect(through(objects, props).objects).toEqual(objects);
  });
});

describe('a kubeadm cluster with the login in its drop-ins', () => {
  const props = {
    proxy: proxyWith({ credentials: { username: 'jo', password: 'p@ss%word' } }),
    acknowledge: ALLOW_PASSWORD,
  };

  test('stays as it is, and draws an info', () => {
    const { objects, construct } = through(withLoginInDropIn(), props);
    expect(objects.map(({ metadata, ...rest }) => rest)).toEqual(
      withLoginInDropIn().map(({ metadata, ...rest }) => rest),
    );
    expect(new Set(rulesOf(construct.findings, 'info'))).toEqual(new Set(['readable-login']));
  });

  test('keeps in a Secret what was in one', () => {
    const objects = withLoginInDropIn();
    objects.at(-1).stringData['http-proxy.conf'] += 'Environment="TOKEN=hidden"\n';
    const next = through(objects, { ...props, additionalNoProxy: 'a.test' }).objects;
    const [old, ...added] = next.filter(({ kind }) => kind === 'Secret');
    expect(JSON.stringify(added)).toMatch(/TOKEN=hidden.*a\.test/);
    expect(JSON.stringify(next.filter((object) => object !== old && !added.includes(object)))).not.toContain('hidden');
  });
});

test('a legacy Secret of the user gains a key and loses none', () => {
  const { objects } = vks({ clusterClass: 'tanzukubernetescluster' });
  const next = through(objects, { proxy: proxyWith({ trustedCa: CaBundle.fromPem(certificate('next-ca')) }) });
  expect(next.all('Secret').map(({ data }) => Object.keys(data).length)).toEqual([2]);
});

test("a live dump's status supplies the endpoint", () => {
  const [cluster] = hosted({ proxy: undefined, apiServer: undefined }).objects;
  expect(errorOf(() => through([cluster]))).toMatch(/HostedCluster clusters\/blue: .*\[unknown-destination\]/);
  cluster.status = {
    controlPlaneEndpoint: { host: '10.7.7.7', port: 6443 },
    ignitionEndpoint: 'ignition-server-clusters-blue.apps.hub.example.org',
  };
  const { noProxy } = through([cluster]).objects[0].spec.configuration.proxy;
  expect(['10.7.7.7', 'oauth-clusters-blue.apps.hub.example.org'].map((host) => goes(noProxy, host))).toEqual([
    'direct',
    'direct',
  ]);
});

test('a working cluster is not refused for Routes whose hosts no manifest shows', () => {
  const { objects } = hosted();
  delete objects[0].metadata.annotations;
  const result = through(objects);
  expect([result.objects, rulesOf(result.construct.findings)]).toEqual([objects.map(kept), ['unknown-destination']]);
});

test("a cluster's own annotations are added to or kept, and never replaced", () => {
  const own = {
    'cdk8s-noproxy/machines': '192.168.20.0/24',
    'cdk8s-noproxy/registry-mirrors': 'own.example.net',
    'cdk8s-noproxy/management-apps-domain': 'apps.own.example.com',
    'cdk8s-noproxy/acknowledge.ca-expiry': 'Its own reason.',
  };
  const { objects } = hosted({ proxy: undefined, network: undefined, overrides: { metadata: { annotations: own } } });
  const { one, construct } = through(objects, {
    network: { machines: ['10.128.0.0/14'] },
    registryMirrors: [{ source: 'quay.io', mirror: 'site.example.net' }],
    managementAppsDomain: 'apps.mgmt.example.com',
    acknowledge: { 'ca-expiry': "The site's reason." },
  });
  const { metadata, spec } = one('HostedCluster');
  expect(metadata.annotations).toMatchObject({
    ...own,
    'cdk8s-noproxy/machines': '10.128.0.0/14,192.168.20.0/24',
    'cdk8s-noproxy/registry-mirrors': 'own.example.net,site.example.net',
  });
  expect(spec.configuration.proxy.noProxy.split(',')).toEqual(
    expect.arrayContaining(['192.168.20.0/24', '10.128.0.0/14', 'own.example.net', '.apps.own.example.com']),
  );
  expect(construct.findings).toMatchObject([{ rule: 'left-alone', severity: 'warning', prop: 'managementAppsDomain' }]);
});

test('what it cannot configure is refused, and not passed over', () => {
  expect(errorOf(() => through([{ apiVersion: 'v1', kind: 'ConfigMap' }]))).toMatch(/There is no HostedCluster/);
  expect(
    errorOf(() => through(vks({ proxy: undefined, clusterClass: 'ours' }).objects, { network: VKS.network })),
  ).toMatch(/class "ours" is not in the input/);
});

test('two clusters that lack the same entry are each named', () => {
  const objects = ['a', 'b'].flatMap((name) => hosted({ name, proxy: undefined }).objects);
  const { diagnostics } = generate(CLUSTER_PROXY, { proxy, pinnedNoProxy: 'localhost' }, objects);
  const lacking = diagnostics.filter(
    ({ rule, data }) => rule === 'missing-destination' && data.entry === 'api.blue.example.com',
  );
  expect(lacking.map(({ object }) => object.name)).toEqual(['a', 'b']);
});
