/** One valid object of each kind that has pods, and how to get at its containers. */

const pod = (restartPolicy) => ({
  metadata: { labels: { app: 'web' } },
  spec: {
    restartPolicy,
    initContainers: [
      { name: 'init', image: 'registry.example.com/init:1' },
      { name: 'sidecar', image: 'registry.example.com/sidecar:1', restartPolicy: 'Always' },
    ],
    containers: [{ name: 'web', image: 'registry.example.com/web:1' }],
  },
});
const object = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'web', namespace: 'shop' }, spec });
const partsOf = ({ initContainers, containers, volumes }) => ({
  containers: [...initContainers, ...containers],
  volumes,
});
const inTemplate = ({ spec }) => partsOf(spec.template.spec);

export const WORKLOADS = [
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'].map((kind) => ({
    object: object('apps/v1', kind, { selector: { matchLabels: { app: 'web' } }, template: pod('Always') }),
    podOf: inTemplate,
  })),
  { object: object('batch/v1', 'Job', { template: pod('Never') }), podOf: inTemplate },
  {
    object: object('batch/v1', 'CronJob', { schedule: '@daily', jobTemplate: { spec: { template: pod('Never') } } }),
    podOf: ({ spec }) => inTemplate(spec.jobTemplate),
  },
  { object: object('v1', 'Pod', pod('Always').spec), podOf: ({ spec }) => partsOf(spec) },
  { object: object('apps.openshift.io/v1', 'DeploymentConfig', { template: pod('Always') }), podOf: inTemplate },
  {
    object: object('operators.coreos.com/v1alpha1', 'Subscription', { name: 'web' }),
    podOf: ({ spec: { config } }) => ({ containers: [config], volumes: config.volumes }),
  },
];
