/** A platform team's own construct around HostedCluster, with a hub, pools, a workload and a rotation in rings. */
import { join } from 'node:path';
import { ApiObject, App, Chart, Size, YamlOutputType } from 'cdk8s';
import { Deployment, EnvValue, Secret } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { CaBundle, CorporateProxy, findingsOf, HostedCluster, HubProxy, WorkloadProxy } from 'cdk8s-noproxy';
import type { HostedNetwork, HostedPlatform, IHostedCluster } from 'cdk8s-noproxy';

const ca = (file: string) => CaBundle.fromFile(join(__dirname, file));

// The rotation. Each pull request changes one word: all to 'both', canary first; switch the proxies; all to 'next'.
const [current, next] = [ca('proxy-ca.pem'), ca('next-proxy-ca.pem')];
const TRUST = { current, both: current.concat(next), next };
const RINGS = { canary: 'both', hub: 'both', fra: 'current', ams: 'current' } as const;
type Ring = keyof typeof RINGS;

const siteProxy = (site: string) =>
  new CorporateProxy({
    httpProxy: `http://proxy.${site}.corp.example.com:3128`,
    noProxy: ['.corp.example.com'],
    // With the version, a new password is a commit, which diff shows and the rings stage.
    credentials: { placeholder: `<path:secret/data/proxy/${site}#login#3>` },
  });
const sites = { fra: siteProxy('fra'), ams: siteProxy('ams') };
const proxyAt = (site: keyof typeof sites, ring: Ring) => sites[site].with({ trustedCa: TRUST[RINGS[ring]] });

/** The team's own function. Any object with a name serves as a reference. */
function fromVault(scope: Construct, name: string, namespace: string, type = 'Opaque') {
  new ApiObject(scope, `${name}-source`, {
    apiVersion: 'external-secrets.io/v1',
    kind: 'ExternalSecret',
    metadata: { name, namespace, annotations: { 'argocd.argoproj.io/sync-wave': '-1' } },
    spec: {
      secretStoreRef: { kind: 'ClusterSecretStore', name: 'vault' },
      target: { template: { type } },
      dataFrom: [{ extract: { key: `ocp/${name}` } }],
    },
  });
  return Secret.fromSecretName(scope, name, name);
}

interface CompanyClusterProps {
  readonly site: keyof typeof sites;
  readonly ring: Ring;
  readonly hub: HubProxy;
  readonly platform: HostedPlatform;
  readonly network: HostedNetwork;
}

class CompanyCluster extends Construct {
  readonly cluster: HostedCluster;

  constructor(scope: Construct, name: string, { site, ring, hub, platform, network }: CompanyClusterProps) {
    super(scope, name);
    this.cluster = new HostedCluster(this, 'Resource', {
      name,
      proxy: proxyAt(site, ring),
      platform,
      network,
      hub,
      metadata: { labels: { site, ring } },
      syncWave: 0,
      releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.20.8-multi',
      baseDomain: 'ocp.example.net',
      apiServer: { host: `api.${name}.ocp.example.net` },

      pullSecret: fromVault(this, `${name}-pull`, 'clusters', 'kubernetes.io/dockerconfigjson'),
      secretEncryption: fromVault(this, `${name}-etcd`, 'clusters'),
      etcd: { storageClass: 'nvme' },
      nodeSelector: { role: 'control-planes' },
      configuration: {
        apiServer: {
          audit: { profile: 'WriteRequestBodies' },
          // Up to 4.22, HyperShift takes no apiServer beside a load balancer's host unless it has a certificate.
          servingCerts: {
            namedCertificates: [
              {
                names: [`kube.${name}.ocp.example.net`],
                servingCertificate: fromVault(this, `${name}-tls`, 'clusters', 'kubernetes.io/tls'),
              },
            ],
          },
        },
      },
      nodePools: [],
    });

    this.cluster.addIdentityProvider('sso', {
      type: 'OpenID',
      issuer: 'https://sso.id.example.org/realms/corp',
      direct: true,
      clientId: name,
      clientSecret: fromVault(this, `${name}-oidc`, 'clusters'),
      ca: ca('next-proxy-ca.pem'), // its ConfigMap is written, with the key ca.crt
    });
  }
}

class Shop extends Chart {
  constructor(scope: Construct, id: string, cluster: IHostedCluster) {
    super(scope, id, { namespace: 'shop', disableResourceNameHashes: true });
    const env = { PUBLIC_URL: EnvValue.fromValue(`https://shop.${cluster.appsDomain}`) };
    new Deployment(this, 'api', { containers: [{ image: 'registry.example.com/shop:7', envVariables: env }] });
    new WorkloadProxy(this, 'proxy', {
      cluster,
      credentials: { secretName: fromVault(this, 'proxy-login', 'shop').name },
      trust: { mode: 'openshift' },
    }).applyTo(this);
  }
}

export const app = new App({ yamlOutputType: YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE });
const chart = (id: string) => new Chart(app, id, { disableResourceNameHashes: true });
const hub = new HubProxy(chart('hub'), 'hub', {
  proxy: proxyAt('fra', 'hub'),
  appsDomain: 'apps.hub.ocp.example.net',
  additionalNoProxy: ['.ocp.example.net', '10.0.0.0/8'], // so that a new cluster reboots no hub node
});
const payments = new CompanyCluster(chart('payments'), 'payments', {
  site: 'fra',
  ring: 'canary',
  hub,
  platform: { type: 'KubeVirt' },
  network: { machines: ['10.128.0.0/14'], loadBalancers: ['10.20.30.0/24'] },
}).cluster;
const factory = new CompanyCluster(chart('factory'), 'factory', {
  site: 'ams',
  ring: 'ams',
  hub,
  platform: { type: 'Agent', agentNamespace: 'hosts-ams', infraEnv: true },
  network: { machines: ['10.40.8.0/22'] },
}).cluster;
// The InfraEnv looks for the pull secret among the hosts.
fromVault(new Construct(Chart.of(factory), 'hosts'), 'factory-pull', 'hosts-ams', 'kubernetes.io/dockerconfigjson');

// Pools come later, from other files. Adding one never changes the list, and so rolls no other pool.
factory.addNodePool('metal', { replicas: 4, agentLabels: { rack: 'a' } });
payments.addNodePool('workers', { autoScaling: { min: 3, max: 9 }, autoRepair: true });
const gpu = payments.addNodePool('gpu', {
  replicas: 2,
  cores: 16,
  memory: Size.gibibytes(128),
  releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.20.4-multi',
  taints: [{ key: 'example.com/gpu', effect: 'NoSchedule' }],
  hostDevices: [{ deviceName: 'example.com/gpu', count: 1 }],
});
// It wraps the MachineConfig in a ConfigMap under the key config, and names that in spec.config.
gpu.addMachineConfig('no-nouveau', { kernelArguments: ['modprobe.blacklist=nouveau'] });

new Shop(app, 'shop', payments);

// Applications stay the team's own. The library only has to give the names and the labels.
const units = [{ unit: 'hub', ring: 'hub' }].concat(
  hub.clusters.map(({ name, metadata }) => ({ unit: name, ring: metadata.getLabel('ring')! })),
);
new ApiObject(chart('gitops'), 'clusters', {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'ApplicationSet',
  metadata: { name: 'clusters', namespace: 'openshift-gitops' },
  spec: {
    generators: [{ list: { elements: units } }],
    strategy: {
      type: 'RollingSync',
      rollingSync: {
        steps: Object.keys(RINGS).map((ring) => ({
          matchExpressions: [{ key: 'ring', operator: 'In', values: [ring] }],
          maxUpdate: 2,
        })),
      },
    },
    template: {
      metadata: { name: '{{unit}}', labels: { ring: '{{ring}}' } },
      spec: {
        project: 'platform',
        source: {
          repoURL: 'https://git.corp.example.com/platform.git',
          path: 'dist/{{unit}}',
          plugin: { name: 'vault' },
        },
        destination: { name: 'in-cluster' },
      },
    },
  },
});

if (require.main === module) {
  if (findingsOf(app).some(({ severity }) => severity === 'warning')) process.exit(1);
  app.synth();
}
