/** What is written for another program is read back by that program. */
import { join } from 'node:path';
import { checkManifests, exportProxy } from 'cdk8s-noproxy';
import fc from 'fast-check';
import { dump, loadAll } from 'js-yaml';
import { execute, succeed } from '../support/cli';
import {
  ALLOW_PASSWORD,
  ENCODED_PASSWORD,
  kubeadm,
  PASSWORD,
  PROXY_URL,
  proxyWith,
  rulesOf,
  toEnv,
  withLoginInDropIn,
} from '../support/clusters';
import { scratch } from '../support/files';
import { changed } from '../support/objects';
import { tool } from '../support/tools';
import { useApiServer } from './api-server';

const withPassword = proxyWith({ credentials: { username: 'jo', password: PASSWORD } });
const URL = `http://jo:${ENCODED_PASSWORD}@proxy.example.com:8080`;
const PLACEHOLDER = `<'a' "b" $(c) \`d\` \\ %h>`;
const LOGINS = [
  [withPassword, URL],
  [proxyWith({ credentials: { placeholder: PLACEHOLDER } }), `http://${PLACEHOLDER}@proxy.example.com:8080`],
];
const exported = (format, proxy = withPassword) =>
  exportProxy({ format, proxy, noProxy: '*.Bücher.example,10.4.0.0/15,fd00::5', acknowledge: ALLOW_PASSWORD }).text;
const LIST = '.corp.example.com,.xn--bcher-kva.example,10.4.0.0/15,fd00::5';

/** The variables that systemd gives a unit with this drop-in, and its complaints. */
function systemdReads(dropIn) {
  const folder = scratch({ 'a.service': '[Service]\nExecStart=/bin/true\n', 'a.service.d/proxy.conf': dropIn });
  const verify = (env) => execute('systemd-analyze', ['verify', '--man=no', join(folder, 'a.service')], { env });
  const { code, stderr } = verify({});
  const variables = [...verify({ SYSTEMD_LOG_LEVEL: 'debug' }).stdout.matchAll(/^\s+Environment: (\w+)=(.*)$/gm)].map(
    ([, name, value]) => [name, value],
  );
  return {
    code,
    complaints: stderr.split('\n').filter((line) => line.includes('proxy.conf')),
    variables: Object.fromEntries(variables),
  };
}

describe('exports', () => {
  const server = useApiServer('openshift-config-4.20');

  test.each(LOGINS)('sh reads shell %#', (proxy, url) => {
    const [https, list] = succeed('sh', ['-c', `${exported('shell', proxy)}printenv https_proxy NO_PROXY`]).split('\n');
    expect([https, list.split(',')]).toEqual([url, expect.arrayContaining(LIST.split(','))]);
  });

  test('sh reads dotenv', () => {
    expect(succeed('sh', ['-ac', `${exported('dotenv')}printenv HTTP_PROXY`])).toBe(`${URL}\n`);
  });

  test.each([
    [proxyWith(), { HTTPS_PROXY: PROXY_URL, http_proxy: PROXY_URL, NO_PROXY: LIST }],
    ...LOGINS.map(([proxy]) => [proxy, { NO_PROXY: LIST }]),
  ])('systemd reads its drop-in %#, and shows no login', (proxy, variables) => {
    const result = systemdReads(exported('systemd', proxy));
    expect(result).toMatchObject({ code: 0, complaints: [], variables });
    expect(JSON.stringify(result)).not.toContain('@');
  });

  test('Java reads its properties', () => {
    const { stderr } = execute('java', ['-XshowSettings:properties', '-version'], {
      env: { JAVA_TOOL_OPTIONS: exported('java').trim() },
    });
    expect(stderr).toContain(
      'http.nonProxyHosts = *.corp.example.com|*.xn--bcher-kva.example|10.4.*|10.5.*|[fd00::5]\n',
    );
    expect(stderr).toMatch(/https\.proxyHost = proxy\.example\.com\n\s+https\.proxyPort = 8080\n/);
  });

  test('the API server reads the Proxy', () => {
    server.must(['apply', '--validate=strict', '-f', '-'], exported('openshift-proxy'));
    const { spec } = server.get('proxies.config.openshift.io', 'cluster');
    expect(spec).toMatchObject({ httpProxy: URL, httpsProxy: URL, noProxy: LIST });
    expect(server.get('configmap', spec.trustedCA.name, '-n', 'openshift-config').data['ca-bundle.crt']).toBe(
      withPassword.trustedCa.pem,
    );
  });

  test.each(['install-config', 'infra-env'])("Kubernetes' own YAML reader reads %s", (format) => {
    const [document] = loadAll(exported(format));
    const wrapped = `apiVersion: v1\nkind: Unknown\nmetadata: {name: a}\nvalue:\n${exported(format).replace(/^/gm, '  ')}`;
    const { value } = JSON.parse(server.must(['label', '--local', '-o', 'json', '-f', '-', 'a=b'], wrapped));
    expect([value, (value.spec ?? value).proxy]).toEqual([
      document,
      { httpProxy: URL, httpsProxy: URL, noProxy: LIST },
    ]);
  });
});

describe('kubeadm nodes', () => {
  test('systemd reads each drop-in, and would have refused a single %', () => {
    const { one, construct } = kubeadm();
    const plain = one('KubeadmControlPlane').spec.kubeadmConfigSpec.files.filter(({ path }) =>
      path.includes('.service.d/'),
    );
    expect(plain.map(({ content }) => systemdReads(content))).toMatchObject(
      Array(2).fill({ code: 0, complaints: [], variables: { no_proxy: String(construct.noProxy) } }),
    );
    const secret = withLoginInDropIn().at(-1).stringData['http-proxy.conf'];
    const HTTPS_PROXY = 'http://jo:p%40ss%25word@proxy.example.com:8080';
    expect(systemdReads(secret)).toMatchObject({ complaints: [], variables: { HTTPS_PROXY } });
    expect(systemdReads(secret.replaceAll('%%', '%')).complaints).not.toEqual([]);
  });

  /** As the bootstrap provider puts it together for the first control plane node, another one, and a worker. */
  function configurations({ one }) {
    const {
      clusterNetwork: { pods, services, serviceDomain },
      controlPlaneEndpoint: { host, port },
    } = one('Cluster').spec;
    const {
      version,
      kubeadmConfigSpec: { clusterConfiguration, initConfiguration, joinConfiguration },
    } = one('KubeadmControlPlane').spec;
    const document = (kind, body) =>
      dump({ apiVersion: 'kubeadm.k8s.io/v1beta4', kind, ...body }).replace('{{ local_hostname }}', 'node-1');
    const endpoint = `${host}:${port}`;
    const advertised = ({ localAPIEndpoint }) => ({
      localAPIEndpoint: { ...localAPIEndpoint, advertiseAddress: '10.20.40.11' },
    });
    const discovery = {
      bootstrapToken: {
        token: 'abcdef.0123456789abcdef',
        apiServerEndpoint: endpoint,
        caCertHashes: [`sha256:${'0'.repeat(64)}`],
      },
    };
    const networking = {
      podSubnet: pods.cidrBlocks.join(),
      serviceSubnet: services.cidrBlocks.join(),
      dnsDomain: serviceDomain,
    };
    return [
      `${document('InitConfiguration', { ...initConfiguration, ...advertised(initConfiguration) })}---\n${document('ClusterConfiguration', { ...clusterConfiguration, kubernetesVersion: version, controlPlaneEndpoint: endpoint, networking })}`,
      document('JoinConfiguration', {
        ...joinConfiguration,
        discovery,
        controlPlane: advertised(joinConfiguration.controlPlane),
      }),
      document('JoinConfiguration', {
        ...one('KubeadmConfigTemplate').spec.template.spec.joinConfiguration,
        discovery,
      }),
    ];
  }
  const validate = (text) =>
    execute(tool('kubernetes', 'kubeadm'), [
      'config',
      'validate',
      '--config',
      join(scratch({ 'a.yaml': text }), 'a.yaml'),
    ]);

  test('kubeadm and check agree on the sizes of networks, whatever the flags of the controller manager', () => {
    const flags = fc.constantFrom(
      {},
      { 'node-cidr-mask-size-ipv4': '28', 'node-cidr-mask-size-ipv6': '112' },
      { 'allocate-node-cidrs': 'false' },
    );
    const near = (...prefixes) => fc.constantFrom(...prefixes.flatMap((prefix) => [prefix - 1, prefix, prefix + 1]));
    const networks = fc.oneof(
      fc.tuple(near(8, 12, 24, 28), near(12, 20, 28)).map(([a, b]) => [`12.0.0.0/${a}`, `10.96.0.0/${b}`]),
      fc.tuple(near(48, 64, 96, 124), near(108, 116, 124)).map(([a, b]) => [`fd01::/${a}`, `fd02::/${b}`]),
    );
    const kubernetesVersion = succeed(tool('kubernetes', 'kubeadm'), ['version', '-o', 'short']).trim();
    const plain = kubeadm({ kubernetesVersion, proxy: undefined }).objects;
    const property = fc.property(networks, flags, ([pods, services], given) => {
      const objects = changed(plain, {
        '0.spec.clusterNetwork.pods.cidrBlocks': [pods],
        '0.spec.clusterNetwork.services.cidrBlocks': [services],
        '2.spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraArgs': toEnv(given),
      });
      const [init] = configurations({ one: (kind) => objects.find((object) => object.kind === kind) });
      expect(rulesOf(checkManifests(objects), 'error').includes('network-size')).toBe(validate(init).code !== 0);
    });
    fc.assert(property, { numRuns: 150 });
  });

  test.each([
    {},
    {
      apiServer: { host: 'api.example.com', port: 8443 },
      kubeletExtraArgs: { 'max-pods': '200' },
      network: { pods: ['192.168.0.0/16', 'fd01::/48'], services: ['10.96.0.0/12', 'fd02::/112'] },
    },
  ])('kubeadm accepts the configuration of %j, and not a broken one', (props) => {
    const kubernetesVersion = succeed(tool('kubernetes', 'kubeadm'), ['version', '-o', 'short']).trim();
    const texts = configurations(kubeadm({ ...props, kubernetesVersion }));
    expect(texts.map(validate)).toMatchObject(Array(3).fill({ code: 0 }));
    expect(validate(texts[0].replace('bindPort', 'bindport')).code).not.toBe(0);
  });
});
