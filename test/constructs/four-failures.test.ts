/** The outages that define the product. */
import { JsonPatch } from 'cdk8s';
import {
  CaBundle,
  checkManifests,
  CorporateProxy,
  HostedCluster,
  ImageSetControllerTrust,
  WorkloadProxy,
} from 'cdk8s-noproxy';
import {
  envOf,
  errorOf,
  goes,
  HOSTED,
  hosted,
  include,
  kubeadm,
  proxy,
  PROXY_URL,
  proxyWith,
  rulesOf,
  synth,
  trustedCa,
  VKS,
  vks,
} from '../support/clusters';

describe('A: a hosted cluster whose machines cannot pull images', () => {
  const remedy = {
    httpProxy: 'http://proxy.example.com:8080',
    httpsProxy: 'https://proxy.example.com:8080',
    noProxy: '.cluster.local,.svc,10.128.0.0/14,127.0.0.1,localhost',
  };

  test('the published remedy is accepted as typed, completed, and warned about once', () => {
    const { one, construct } = hosted({
      proxy: new CorporateProxy({ ...remedy, trustedCa }),
      trustedCaName: 'user-ca-bundle',
    });
    const { configuration, additionalTrustBundle } = one('HostedCluster').spec;
    expect(configuration.proxy).toMatchObject({
      httpProxy: remedy.httpProxy,
      httpsProxy: remedy.httpsProxy,
      trustedCA: { name: 'user-ca-bundle' },
    });
    expect(additionalTrustBundle).toEqual({ name: 'user-ca-bundle' });
    expect(one('ConfigMap')).toMatchObject({
      metadata: { name: 'user-ca-bundle' },
      data: { 'ca-bundle.crt': trustedCa.pem },
    });
    expect(configuration.proxy.noProxy.split(',')).toEqual(
      expect.arrayContaining([...remedy.noProxy.split(','), 'api.blue.example.com', '172.20.0.1']),
    );
    expect(construct.findings).toMatchObject([{ rule: 'proxy-scheme', severity: 'warning', prop: 'proxy.httpsProxy' }]);
    expect(console.warn).toHaveBeenCalledTimes(1);
  });

  test('the ConfigMap may be one that exists', () => {
    const { one } = hosted({
      proxy: new CorporateProxy({ ...remedy, trustedCa: CaBundle.existing('user-ca-bundle') }),
    });
    expect(one('HostedCluster').spec.configuration.proxy.trustedCA.name).toBe('user-ca-bundle');
    expect(one('ConfigMap')).toBeUndefined();
  });

  test('no patch can take the proxy out', () => {
    const build = (chart) =>
      new HostedCluster(chart, 'blue', HOSTED).apiObject.addJsonPatch(JsonPatch.remove('/spec/configuration'));
    expect(errorOf(() => synth(build))).toMatch(/hold no proxy/);
  });

  test('the image set controller mounts the trusted bundle', () => {
    const { objects } = synth((chart) => new ImageSetControllerTrust(chart, 'trust', { proxy }));
    expect(objects).toHaveLength(1);
    expect(objects[0].metadata).toMatchObject({
      name: 'cluster-image-set-controller',
      namespace: 'multicluster-engine',
    });
    expect(objects[0].spec).toEqual({
      template: {
        spec: {
          containers: [
            {
              name: 'cluster-image-set-controller',
              volumeMounts: [{ name: 'trusted-ca-bundle', mountPath: '/etc/pki/tls/certs/', readOnly: true }],
            },
          ],
          volumes: [{ name: 'trusted-ca-bundle', configMap: { name: 'trusted-ca-bundle' } }],
        },
      },
    });
  });
});

describe('B: probes to a pod address go to the proxy', () => {
  test('every kind lists the pod network', () => {
    expect(goes(hosted().construct.noProxy, '10.132.4.7')).toBe('direct');
    expect(goes(vks().construct.noProxy, '192.168.4.7')).toBe('direct');
    expect(goes(kubeadm().construct.noProxy, '192.168.4.7')).toBe('direct');
  });

  test('host bits are refused', () => {
    expect(errorOf(() => proxyWith({ noProxy: '172.30.0.0/8' }))).toMatch(/host bits/);
    expect(errorOf(() => hosted({ network: { services: ['172.30.0.0/8'] } }))).toMatch(
      /network\.services\[0\]: 172\.30\.0\.0\/8 has host bits/,
    );
  });

  test('a Go that ignores CIDRs gets addresses, and builds get the variables', () => {
    const build = {
      apiVersion: 'build.openshift.io/v1',
      kind: 'BuildConfig',
      metadata: { name: 'web' },
      spec: { source: { git: { uri: 'https://git.example.org/web' } }, strategy: { type: 'Docker' } },
    };
    const { one } = synth((chart) => {
      include(chart, [build]);
      new WorkloadProxy(chart, 'proxy', {
        proxy,
        network: { pods: ['172.17.0.0/24'], services: ['172.30.0.0/16'] },
        clients: ['go-1.10'],
        expandCidrs: true,
      }).applyTo(chart);
    });
    const { source, strategy } = one('BuildConfig').spec;
    expect(source.git).toMatchObject({ httpProxy: PROXY_URL, httpsProxy: PROXY_URL });
    expect(goes(source.git.noProxy, '172.17.0.9', 'go-1.10')).toBe('direct');
    expect(envOf(strategy.dockerStrategy)).toMatchObject({ HTTPS_PROXY: PROXY_URL, no_proxy: source.git.noProxy });
  });
});

describe('C: a custom API port on a build whose hook polls 6443', () => {
  const withRelease = (tag, port = 2040) =>
    hosted({
      releaseImage: `quay.io/openshift-release-dev/ocp-release${tag}`,
      apiServer: { ...HOSTED.apiServer, port },
    });

  test.each([':4.20.0-ec.5-x86_64', ':4.20.0-rc.2-multi', ':4.21.0-ec.0-multi', ':4.20.0-0.nightly-2025-08-01-101010'])(
    '%s is refused',
    (tag) => {
      expect(errorOf(() => withRelease(tag))).toMatch(/apiServer\.port: OCPBUGS-61575.*\[api-port-hook\]/);
    },
  );

  test.each([
    [':4.20.0-rc.3-multi', ['info']],
    [':4.20.0-multi', ['info']],
    [':4.21.0-ec.1-x86_64', ['info']],
    [':4.21.3-x86_64', ['info']],
    [`@sha256:${'a'.repeat(64)}`, ['warning']],
    [':latest', ['warning']],
    [':4.19.9-multi', []],
    [':4.22.0-ec.0-multi', []],
  ])('%s gives %j', (tag, severities) => {
    expect(withRelease(tag).construct.findings.map(({ severity }) => severity)).toEqual(severities);
  });

  test.each([6443, 443])('the port %d is not affected', (port) => {
    expect(withRelease(':4.20.0-rc.2-multi', port).construct.findings).toEqual([]);
  });

  test("IBM Cloud's default port counts, with or without a proxy", () => {
    const props = { platform: { type: 'IBMCloud' }, proxy: undefined };
    expect(hosted(props).one('HostedCluster').spec.networking.apiServer).toEqual({
      port: 2040,
      advertiseAddress: '172.20.0.1',
    });
    expect(errorOf(() => hosted({ ...props, releaseImage: 'release:4.20.0-rc.1' }))).toMatch(/OCPBUGS-61575/);
  });
});

describe("D: a VKS rollout hangs, as the API server's address is not in the list", () => {
  test('the address goes direct', () => {
    expect(goes(vks().construct.noProxy, '10.20.30.4:6443')).toBe('direct');
  });

  test('a cluster whose endpoint cannot be derived is refused, whatever is acknowledged', () => {
    const props = {
      network: { ...VKS.network, loadBalancers: undefined },
      acknowledge: { 'unknown-destination': 'Trust me.' },
    };
    expect(errorOf(() => vks(props))).toMatch(/apiServer\.host: .*\n.*Give apiServer\.host or network\.loadBalancers/);
  });

  test('a pinned list without it is refused', () => {
    expect(errorOf(() => vks({ pinnedNoProxy: 'localhost,.svc' }))).toMatch(
      /pinnedNoProxy: Nodes connect to the API server at 10\.20\.30\.0\/24/,
    );
  });

  test('without a proxy there is no block at all', () => {
    const { objects } = vks({ proxy: undefined, network: undefined });
    expect(JSON.stringify(objects)).not.toMatch(/proxy|osConfiguration/i);
    expect(rulesOf(checkManifests(objects), 'info')).toEqual([]);
  });
});
