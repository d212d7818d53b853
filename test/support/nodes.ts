/** Clusters of the user's with either bootstrap provider, and a shell that runs their commands with stub programs. */
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ClusterProxy } from 'cdk8s-noproxy';
import { execute } from './cli';
import { include, proxy, synth } from './clusters';
import { read, scratch } from './files';

export const through = (objects, props = {}) =>
  synth((chart) => {
    include(chart, objects);
    new ClusterProxy(chart, 'proxy', { proxy, network: { machines: ['10.20.40.0/24'] }, ...props }).applyTo(chart);
  });

/** The control plane and the one pool both get `config`. `plane` is for the control plane's spec alone. */
export function ownCluster(config = {}, { provider = 'Kubeadm', version = 'v1beta2', machine = {}, plane = {} } = {}) {
  const object = (group, kind, spec) => ({
    apiVersion: `${group}cluster.x-k8s.io/${version}`,
    kind,
    metadata: { name: 'shop', namespace: 'team-b' },
    spec: structuredClone(spec),
  });
  const to = (group, kind) => ({
    ...(version === 'v1beta1'
      ? { apiVersion: `${group}.cluster.x-k8s.io/v1beta1` }
      : { apiGroup: `${group}.cluster.x-k8s.io` }),
    kind,
    name: 'shop',
  });
  const infrastructureRef = to('infrastructure', 'MetalMachineTemplate');
  const bootstrap = { configRef: to('bootstrap', `${provider}ConfigTemplate`) };
  return [
    object('', 'Cluster', {
      controlPlaneEndpoint: { host: '10.20.40.10', port: 6443 },
      controlPlaneRef: to('controlplane', `${provider}ControlPlane`),
    }),
    object('controlplane.', `${provider}ControlPlane`, {
      replicas: 3,
      version: provider === 'RKE2' ? 'v1.33.1+rke2r1' : 'v1.33.1',
      machineTemplate: version === 'v1beta1' ? { infrastructureRef } : { spec: { infrastructureRef } },
      ...(provider === 'RKE2' ? config : { kubeadmConfigSpec: config }),
      ...plane,
    }),
    object('', 'MachineDeployment', {
      clusterName: 'shop',
      selector: { matchLabels: { pool: 'shop' } },
      template: { spec: { clusterName: 'shop', bootstrap, infrastructureRef } },
    }),
    object('bootstrap.', `${provider}ConfigTemplate`, { template: { spec: config } }),
    object('infrastructure.', 'MetalMachineTemplate', { template: { spec: machine } }),
  ];
}

/** The configuration of the control plane, and that of the pool. */
export function configsOf({ objects }) {
  const specOf = (suffix) => objects.find(({ kind }) => kind.endsWith(suffix)).spec;
  return [specOf('ControlPlane').kubeadmConfigSpec ?? specOf('ControlPlane'), specOf('ConfigTemplate').template.spec];
}

const STUBS = 'apt-get curl wget kubeadm systemctl update-ca-certificates hostnamectl cloud-init'.split(' ');

/**
 * Runs commands in one shell, under a root of their own that holds the files. Returns each call of a stub, with its
 * proxy variables. `secrets` are the texts of the files that come from Secrets, by the key.
 */
export function runOnNode({ files = [] }, commands, { shell = ['sh'], secrets = {}, stubs = {} } = {}) {
  const rooted = (text) => text.replace(/(?<![\w.])\/(etc|opt)\//g, '$ROOT/$1/');
  const record = '#!/bin/sh\n{ echo "${0##*/} $*"; env | grep -i _proxy=; echo; } >> "$ROOT/calls"\n';
  const own = files.map(({ path, content, contentFrom }) => [
    `.${path}`,
    rooted(content ?? secrets[contentFrom.secret.key]),
  ]);
  const programs = [...STUBS.map((name) => [name, '']), ...Object.entries(stubs)].map(([name, rest]) => [
    `bin/${name}`,
    record + rest,
  ]);
  const root = scratch({ calls: '', 'etc/hosts': '', ...Object.fromEntries([...own, ...programs]) });
  for (const name of readdirSync(root, { recursive: true })) chmodSync(join(root, name), 0o755);
  const script = ['PATH="$ROOT/bin:/usr/bin:/bin"', ...commands.map(rooted)].join('\n');
  const { code, stderr } = execute('env', ['-i', `ROOT=${root}`, ...shell, '-c', script]);
  const calls = read(root, 'calls')
    .split('\n\n')
    .filter(Boolean)
    .map((call) => {
      const [line, ...variables] = call.split('\n');
      return { line: line.trim(), env: Object.fromEntries(variables.map((each) => each.split(/=(.*)/s, 2))) };
    });
  return { code, stderr, calls, root };
}
