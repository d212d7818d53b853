/** The example of a platform team and the typed props, before a real API server and Flux. */
import { Duration, Size } from 'cdk8s';
import { CaBundle, checkManifests } from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { app } from '../../examples/platform-team';
import { dumpDocuments } from '../../src/core/values';
import { execute } from '../support/cli';
import { hosted, kubeadm, proxyWith, trustedCa, vks } from '../support/clusters';
import { tool } from '../support/tools';
import { useApiServer } from './api-server';

const taints = [
  { key: 'example.com/gpu', value: 'a', effect: 'NoSchedule' },
  { key: 'b', effect: 'NoExecute' },
];
const shared = { metadata: { labels: { ring: 'a' }, annotations: { 'example.com/a': 'b c' } }, syncWave: -1 };
const client = { clientId: 'a', clientSecret: 'b', direct: true };

const EVERY_HOSTED_PROP = {
  ...shared,
  etcd: { storageClass: 'nvme', size: Size.gibibytes(16) },
  nodeSelector: { 'node-role.kubernetes.io/infra': '' },
  tolerations: [{ operator: 'Exists' }, { ...taints[1], operator: 'Equal', value: 'a', tolerationSeconds: 5 }],
  capabilities: { disabled: ['ImageRegistry'] },
  olmCatalogPlacement: 'guest',
  configuration: {
    apiServer: {
      audit: { profile: 'WriteRequestBodies', customRules: [{ group: 'a', profile: 'None' }] },
      servingCerts: { namedCertificates: [{ names: ['a.example.com'], servingCertificate: { name: 'a' } }] },
      clientCA: 'a',
      additionalCORSAllowedOrigins: ['a'],
      tlsSecurityProfile: { type: 'Modern' },
    },
    oauth: { tokenConfig: { accessTokenMaxAgeSeconds: 600, accessTokenInactivityTimeout: Duration.minutes(5) } },
    image: {
      additionalTrustedCA: 'a',
      registrySources: {
        blockedRegistries: ['a.test'],
        insecureRegistries: ['b.test'],
        containerRuntimeSearchRegistries: ['c.test'],
      },
    },
    ingress: { domain: 'apps.a.test', appsDomain: 'b.test' },
    operatorhub: { disableAllDefaultSources: true, sources: [{ name: 'redhat-operators', disabled: false }] },
    scheduler: { profile: 'HighNodeUtilization', defaultNodeSelector: 'a=b' },
    featureGate: { featureSet: 'TechPreviewNoUpgrade' },
  },
  identityProviders: [
    {
      name: 'a',
      type: 'OpenID',
      ...client,
      issuer: 'https://a.test',
      ca: trustedCa,
      extraScopes: ['email'],
      claims: { groups: ['groups'] },
    },
    { name: 'b', type: 'GitLab', ...client, url: 'https://b.test', ca: CaBundle.existing('own'), mappingMethod: 'add' },
    { name: 'c', type: 'GitHub', ...client, hostname: 'c.test', teams: ['a/b'] },
    { name: 'd', type: 'GitHub', ...client, organizations: ['a'] },
    { name: 'e', type: 'Google', ...client, hostedDomain: 'example.com' },
    { name: 'f', type: 'LDAP', url: 'ldaps://f.test/dc=a?uid', bindDN: 'cn=a', bindPassword: 'a', ca: trustedCa },
    { name: 'g', type: 'HTPasswd', fileData: 'a' },
  ],
  nodePools: [
    {
      name: 'gpu',
      taints,
      releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.19.1-multi',
      autoRepair: true,
      nodeDrainTimeout: Duration.hours(1),
      nodeVolumeDetachTimeout: '90s',
      hostDevices: [{ deviceName: 'example.com/gpu', count: 2 }],
      additionalNetworks: [{ name: 'default/vlan-7' }],
      attachDefaultNetwork: false,
      machineConfigs: [{ name: 'a', kernelType: 'realtime', extensions: ['usbguard'] }],
    },
  ],
};

describe.each(['4.18', '4.20', '4.22'])('HyperShift %s', (version) => {
  const server = useApiServer(`hypershift-${version}`, 'openshift-config-4.20');

  test('admits every typed prop', () => {
    expect(server.refusal(hosted(EVERY_HOSTED_PROP).objects)).toBe('');
    const capabilities = {
      enabled: ['baremetal'],
      disabled: ['openshift-samples', 'Insights', 'Console', 'NodeTuning', 'Ingress'],
    };
    expect(server.refusal(hosted({ capabilities }).objects) === '').toBe(version !== '4.18');
  });

  test('refuses the named certificates that the rule says it does', () => {
    const own = [{ names: ['api.blue.example.com'], servingCertificate: 'a' }];
    for (const apiServer of [{ audit: { profile: 'None' } }, { servingCerts: { namedCertificates: own } }]) {
      const acknowledge = { 'api-certificates': 'It is tested.' };
      const [cluster] = hosted({ configuration: { apiServer }, acknowledge }).objects;
      delete cluster.metadata.annotations['cdk8s-noproxy/acknowledge.api-certificates'];
      expect(server.refusal([cluster]).includes('loadBalancer hostname')).toBe(version !== '4.18');
      const found = checkManifests([cluster], { operatorVersion: version }).filter(
        ({ rule }) => rule === 'api-certificates',
      );
      if (version !== '4.18') expect(found).toMatchObject([{ severity: 'error' }]);
    }
  });

  test('admits all of the example that it has a schema for', () => {
    const objects = app.charts.flatMap((chart) => chart.toJson());
    server.must(['create', 'namespace', 'hosts-ams']);
    const foreign = ['ExternalSecret', 'InfraEnv', 'ApplicationSet'];
    expect(server.refusal(objects.filter(({ kind }) => !foreign.includes(kind)))).toBe('');
  });
});

describe.each(['v1beta1', 'v1beta2'])('Cluster API %s', (capiVersion) => {
  const server = useApiServer(`capi-${capiVersion}`);
  const nodeLabels = { tier: 'a', 'node-role.kubernetes.io/gpu': '' };
  const props = {
    ...shared,
    capiVersion,
    nodePools: [
      { name: 'a', nodeLabels, taints },
      { name: 'b', nodeLabels: {}, taints: [] },
    ],
  };

  test('admits every typed prop', () => {
    expect(server.refusal(kubeadm(props).objects)).toBe('');
    expect(
      server.refusal(vks({ ...props, nodeImage: { os: 'ubuntu', version: '24.04', contentLibrary: 'cl-1' } }).objects),
    ).toBe('');
  });
});

test('Flux fills in the login and nothing else, and leaves an unset one empty unless it is strict', () => {
  const withLogin = (placeholder) =>
    hosted({ ...EVERY_HOSTED_PROP, proxy: proxyWith({ credentials: { placeholder } }) }).objects;
  const input = dumpDocuments(withLogin('${PROXY_LOGIN}'));
  const flux = (env, ...flags) => execute(tool('flux', 'flux'), ['envsubst', ...flags], { input, env });
  expect(loadAll(flux({ PROXY_LOGIN: 'jo:secret1' }).stdout)).toEqual(
    JSON.parse(JSON.stringify(withLogin('<login>')).replaceAll('<login>', 'jo:secret1')),
  );
  expect(checkManifests(loadAll(flux({}).stdout)).map(({ rule }) => rule)).toContain('unfilled-login');
  expect(flux({}, '--strict').code).toBe(1);
});
