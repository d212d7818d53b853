/** What a hook needs must exist before it runs. The order is that of Helm's pkg/action/hooks.go and of Argo CD's phases. */
import { checkManifests, WorkloadProxy } from 'cdk8s-noproxy';
import { deployment, include, proxyWith, rulesOf, synth } from '../support/clusters';

const proxy = proxyWith({ credentials: { placeholder: '<login>' } });
const configured = (objects, props = {}) =>
  synth((chart) => {
    include(chart, objects);
    new WorkloadProxy(chart, 'proxy', { proxy, network: { services: ['10.96.0.0/12'] }, ...props }).applyTo(chart);
  }).objects;
const job = (annotations, name = 'prepare') => ({
  ...deployment({}, { metadata: { name, annotations } }),
  apiVersion: 'batch/v1',
  kind: 'Job',
});
function needsOf(workload, objects) {
  const { volumes, containers } = objects.find(({ metadata }) => metadata.name === workload).spec.template.spec;
  const names = [volumes[0].configMap.name, containers[0].env[0].valueFrom.secretKeyRef.name];
  return names.map((name) => objects.find(({ metadata }) => metadata.name === name).metadata);
}

const HELM_POLICY = { 'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded' };
const ARGO_POLICY = { 'argocd.argoproj.io/hook-delete-policy': 'BeforeHookCreation,HookSucceeded' };
const [HOOK, WEIGHT, PHASE, WAVE] = [
  'helm.sh/hook',
  'helm.sh/hook-weight',
  'argocd.argoproj.io/hook',
  'argocd.argoproj.io/sync-wave',
];

test.each([
  [
    { [HOOK]: 'pre-install, post-upgrade', [WEIGHT]: '-5' },
    { [HOOK]: 'pre-install,post-upgrade', [WEIGHT]: '-6', ...HELM_POLICY },
  ],
  ...['pre-upgrade', 'pre-rollback', 'post-delete'].map((event) => [
    { [HOOK]: event },
    { [HOOK]: event, [WEIGHT]: '-1', ...HELM_POLICY },
  ]),
  [
    { [HOOK]: 'pre-install', [WAVE]: '-3' },
    { [HOOK]: 'pre-install', [WEIGHT]: '-1', [WAVE]: '-4', ...HELM_POLICY },
  ],
  [
    { [PHASE]: 'PreSync', [WAVE]: '2' },
    { [PHASE]: 'PreSync', [WAVE]: '1', ...ARGO_POLICY },
  ],
  ...[{}, { [WAVE]: 'first' }].map((wave) => [
    { [HOOK]: 'pre-install', [WEIGHT]: '-5', [PHASE]: 'PreSync', ...wave },
    { [HOOK]: 'pre-install', [WEIGHT]: '-6', ...HELM_POLICY, [PHASE]: 'PreSync', [WAVE]: '-6', ...ARGO_POLICY },
  ]),
  [
    { [PHASE]: 'PreSync', [WEIGHT]: '-5' },
    { [PHASE]: 'PreSync', [WEIGHT]: '-6', [WAVE]: '-6', ...ARGO_POLICY },
  ],
  [
    { [HOOK]: 'pre-install', [WEIGHT]: '5.5' },
    { [HOOK]: 'pre-install', [WEIGHT]: '-1', ...HELM_POLICY },
  ],
])('the hook %j gets copies that come just before it, and the chart keeps its own', (own, expected) => {
  for (const props of [{}, { trustedCaName: 'fixed' }, { trust: { mode: 'openshift' } }]) {
    const objects = configured([job(own), deployment()], props);
    expect(needsOf('prepare', objects).map(({ annotations }) => annotations)).toEqual([expected, expected]);
    expect(needsOf('web', objects)).toEqual(needsOf('web', configured([deployment()], props)));
    expect(rulesOf(checkManifests(objects))).toEqual([]);
  }
});

test.each([{ [HOOK]: 'post-install,test,pre-delete' }, { [PHASE]: 'PostSync' }])(
  "the late hook %j shares the chart's objects",
  (own) => {
    const objects = configured([job(own), deployment()]);
    expect(needsOf('prepare', objects)).toEqual(needsOf('web', objects));
  },
);

test.each([
  [{}, '-5'],
  [{ [HOOK]: 'post-install', [PHASE]: 'Sync' }, '-5'],
  [{ [HOOK]: 'post-install' }, undefined],
])("with %j, a Helm weight of -5 puts the chart's objects into Argo CD's wave %s", (own, wave) => {
  const objects = configured([job({ ...own, [WEIGHT]: '-5' })]);
  expect(needsOf('prepare', objects).map(({ annotations }) => annotations[WAVE])).toEqual([wave, wave]);
});

test('a hook that keeps running keeps its copies', () => {
  const objects = configured([deployment({}, { metadata: { annotations: { [HOOK]: 'pre-install' } } })]);
  expect(needsOf('web', objects)[0].annotations['helm.sh/hook-delete-policy']).toBe('before-hook-creation');
});

test('what a workload of an early wave needs is in that wave, and under its usual name', () => {
  const objects = configured([deployment(), job({ [WAVE]: '-1' }), job({ [WAVE]: '-7' }, 'first')]);
  expect(needsOf('first', objects)).toEqual(needsOf('web', objects));
  expect(needsOf('web', objects).map(({ annotations }) => annotations[WAVE])).toEqual(['-7', '-7']);
});

test.each([
  [{ [HOOK]: 'pre-install' }, WEIGHT, '-1', '-2'],
  [{ [HOOK]: 'pre-install' }, WEIGHT, undefined, '-2'],
  [{ [HOOK]: 'pre-install' }, WEIGHT, '-9', '-9'],
  [{ [PHASE]: 'PreSync' }, WAVE, undefined, '-2'],
])('a Namespace that is the hook %j with %s %s comes before the copies in it', (hook, key, own, expected) => {
  const annotations = { ...hook, ...(own && { [key]: own }) };
  const objects = configured([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', annotations } },
    job(hook),
  ]);
  expect([objects[0].metadata, ...needsOf('prepare', objects)].map((each) => each.annotations[key])).toEqual([
    expected,
    '-1',
    '-1',
  ]);
});
