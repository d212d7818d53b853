/** A case for each field that replaces nodes, written from upstream's controllers and not from our lists of them. */
import { createInventory } from '../../src/core/documents';
import { diffManifests } from '../../src/diff';
import { synth } from '../support/clusters';
import { changed } from '../support/objects';
import { CHARTS } from './inputs';

const variable = (name, value) => (variables) => [...variables.filter((each) => each.name !== name), { name, value }];
const VARIABLES = 'spec.topology.variables';
const CONFIG = 'spec.kubeadmConfigSpec';

const ROLLING = [
  ...[
    ['HostedCluster', 'spec.configuration.proxy.httpProxy', 'http://other.example.com:8080'],
    ['HostedCluster', 'spec.configuration.proxy.httpsProxy', 'http://other.example.com:8080'],
    ['HostedCluster', 'spec.configuration.proxy.noProxy', (list) => list.split(',').reverse().join()],
    ['HostedCluster', 'spec.configuration.proxy.trustedCA.name', 'other'],
    ['HostedCluster', 'spec.configuration.image', { registrySources: { blockedRegistries: ['a.test'] } }],
    ['HostedCluster', 'spec.imageContentSources', [{ source: 'quay.io', mirrors: ['a.test'] }]],
    ['HostedCluster', 'spec.pullSecret.name', 'other'],
    ['HostedCluster', 'spec.additionalTrustBundle.name', 'other'],
    ['HostedCluster', 'spec.sshKey.name', 'other'],
    ['HostedCluster', 'spec.networking.machineNetwork', undefined],
    ['HostedCluster', 'spec.networking.apiServer.port', 7443],
    ['HostedCluster', 'spec.networking.apiServer.advertiseAddress', '172.20.0.2'],
    ['NodePool', 'spec.release.image', 'quay.io/openshift-release-dev/ocp-release:4.20.5-multi'],
    ['NodePool', 'spec.config', [{ name: 'chrony' }]],
    ['NodePool', 'spec.tuningConfig', [{ name: 'tuned' }]],
    ['NodePool', 'spec.platform.kubevirt.compute.cores', 8],
  ].map((row) => ['hosted-kubevirt', ...row]),
  ...[
    ['Cluster', 'spec.topology.version', 'v1.33.2+vmware.1'],
    ['Cluster', 'spec.topology.class', 'builtin-generic-v3.3.0'],
    ['Cluster', `${VARIABLES}.2.value.systemProxy.noProxy`, (list) => list.toReversed()],
    ['Cluster', `${VARIABLES}.2.value.trust.additionalTrustedCAs.0.caCert.secretRef.name`, 'other'],
    ['Cluster', VARIABLES, variable('vmClass', 'large')],
    ['Cluster', VARIABLES, variable('storageClass', 'fast')],
    ['Cluster', VARIABLES, variable('volumes', [{ name: 'images', mountPath: '/var/lib/containerd' }])],
  ].map((row) => ['vks-v1beta1', ...row]),
  ...[
    ['Cluster', VARIABLES, variable('proxy', { httpProxy: 'http://other.example.com:8080' })],
    ['Cluster', VARIABLES, variable('trust', { additionalTrustedCAs: [{ name: 'other' }] })],
    ['Cluster', VARIABLES, variable('ntp', 'ntp.test')],
    ['Cluster', VARIABLES, variable('user', { sshAuthorizedKey: 'ssh-ed25519 AAAA' })],
  ].map((row) => ['vks-legacy', ...row]),
  ...[
    ['KubeadmControlPlane', 'spec.version', 'v1.33.2'],
    ['KubeadmControlPlane', `${CONFIG}.files.0.content`, (text) => `${text}\n`],
    ['KubeadmControlPlane', `${CONFIG}.preKubeadmCommands`, (commands) => [...commands, 'true']],
    ['KubeadmControlPlane', 'spec.machineTemplate.spec.infrastructureRef.name', 'other'],
    ['MachineDeployment', 'spec.template.spec.version', 'v1.33.2'],
    ['MachineDeployment', 'spec.template.spec.bootstrap.configRef.name', 'other'],
    ['MachineDeployment', 'spec.template.spec.infrastructureRef.name', 'other'],
  ].map((row) => ['kubeadm-v1beta2', ...row]),
];

test.each(ROLLING)('%#: in %s, a change of the %s at %s rolls nodes', (name, kind, path, value) => {
  const { objects } = synth(CHARTS[name]);
  const after = changed(objects, { [`${objects.findIndex((object) => object.kind === kind)}.${path}`]: value });
  expect(diffManifests(createInventory(objects), createInventory(after), {})[0].impact).toBe('rolls-nodes');
});
