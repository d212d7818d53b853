/** A patched ClusterClass, its Cluster, and what the class then renders, under the real CRDs. */
import { ClusterProxy } from 'cdk8s-noproxy';
import { classCluster, classPatch, classVariable, ownClass, renderClass, WORKER } from '../support/cluster-class';
import { include, proxyWith, synth } from '../support/clusters';
import { useApiServer } from './api-server';

describe.each(['v1beta1', 'v1beta2'])('%s', (version) => {
  const server = useApiServer(`capi-${version}`);
  const pools = ['worker', 'rocky'].map((name) => ({ class: name, name }));
  const files = { op: 'add', path: `${WORKER}/files`, value: [{ path: '/etc/motd', content: 'Hello' }] };
  const patches = [classPatch('motd', [files], { enabledIf: '{{ if .motd }}true{{ end }}' }, version)];
  const owner = ownClass({ version, patches, variables: [classVariable('motd', { type: 'boolean' })] });

  test.each([undefined, { secretName: 'login' }])('they are admitted with the login %j', (credentials) => {
    const { objects, one } = synth((chart) => {
      include(chart, [classCluster('shop', { version, pools }), ...owner]);
      const network = { machines: ['10.20.40.0/24'] };
      new ClusterProxy(chart, 'proxy', { proxy: proxyWith({ credentials }), network }).applyTo(chart);
    });
    const [plane, ...configs] = renderClass(objects);
    const machine = { kind: 'VSphereMachineTemplate', name: 'any' };
    const group = 'infrastructure.cluster.x-k8s.io';
    plane.spec.machineTemplate =
      version === 'v1beta1'
        ? { infrastructureRef: { ...machine, apiVersion: `${group}/${version}` } }
        : { spec: { infrastructureRef: { ...machine, apiGroup: group } } };
    const all = [one('ClusterClass'), one('Cluster'), plane, ...configs];
    expect(one('ClusterClass').spec.patches).toHaveLength(3);
    expect(server.refusal(all.map((each) => ({ ...each, metadata: { ...each.metadata, namespace: 'default' } })))).toBe(
      '',
    );
  });
});
