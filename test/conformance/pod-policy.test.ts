/** The admission policy on a real API server, and in Kyverno's own engine. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { dump, loadAll } from 'js-yaml';
import { policyObjects, settingsIn } from '../../src/platforms/workload/admission/policy';
import { admit } from '../../src/platforms/workload/admission/read';
import { succeed } from '../support/cli';
import { envOf, kubeadm, proxy, PROXY_URL, proxyWith, trustedCa } from '../support/clusters';
import { read, scratch } from '../support/files';
import { containersOf, core, gotten, optedIn, podWith, policy, SHAPES } from '../support/pod-policy';
import { tool, until } from '../support/tools';
import { useApiServerWith } from './api-server';

const flagsOf = (kubernetesVersion) => {
  const { spec } = kubeadm({ kubernetesVersion, mutatingAdmissionPolicy: true }).one('KubeadmControlPlane');
  const { extraArgs } = spec.kubeadmConfigSpec.clusterConfiguration.apiServer;
  return Object.fromEntries(extraArgs.map(({ name, value }) => [name, value]));
};

/** What the policy may change, in one order. */
const settingsOf = (pod) =>
  containersOf(pod).map(({ env = [], envFrom = [], volumeMounts = [] }) => ({
    env: env.map(({ name, value }) => `${name}=${value ?? ''}`).sort(),
    envFrom,
    mounts: volumeMounts.map(({ mountPath }) => mountPath).sort(),
  }));

function usePolicies(flags, kubernetesVersion) {
  const server = useApiServerWith(flags);
  const admitted = (pod) => JSON.parse(server.must(['create', '--dry-run=server', '-o', 'json', '-f', '-'], [pod]));
  let count = 0;
  /** Takes the place of the last one. An entry of its own tells when it is in force. */
  async function install(props = {}) {
    const marker = `run-${++count}.example.com`;
    const { objects } = policy({ kubernetesVersion, additionalNoProxy: [marker], ...props });
    server.must(['apply', '--server-side', '--validate=strict', '-f', '-'], [optedIn('shop'), ...objects]);
    await until('the policy', () => JSON.stringify(admitted(podWith())).includes(marker), 30);
    return objects;
  }
  return { server, admitted, install };
}

describe('on Kubernetes 1.34, with the flags that KubeadmCluster writes', () => {
  const { server, admitted, install } = usePolicies(flagsOf('v1.34.3'), '1.34');
  const shape = (name) => admitted(SHAPES.find(([each]) => each === name)[1]);
  let settings;
  beforeAll(async () => {
    server.must(['create', '-f', '-'], [podWith({}, {}, { name: 'older' })]);
    settings = settingsIn((await install())[0]);
  });

  test.each(SHAPES)('%s gets what it should and what check expects, and nothing in a second pass', (_, pod, gets) => {
    const once = admitted(pod);
    expect(gotten(once)).toBe(gets);
    expect(settingsOf(admit(pod, settings))).toEqual(settingsOf(once));
    containersOf(pod).forEach(({ env = [] }, index) => {
      const all = containersOf(once)[index].env ?? [];
      expect(all.slice(all.length - env.length).map(({ name }) => name)).toEqual(env.map(({ name }) => name));
    });
    const twice = admitted({
      ...pod,
      metadata: { ...pod.metadata, annotations: once.metadata.annotations },
      spec: once.spec,
    });
    expect(twice.spec).toEqual(once.spec);
  });

  test('a pod has the proxy in both cases, and the CA beside the roots of its image', () => {
    const { metadata, spec } = shape('plain');
    const variables = envOf(spec.containers[0]);
    expect(variables).toMatchObject({ HTTP_PROXY: PROXY_URL, https_proxy: PROXY_URL, no_proxy: variables.NO_PROXY });
    expect(variables.SSL_CERT_DIR).toMatch(/^\/etc\/proxy-ca:\/etc\/ssl\/certs:/);
    expect(variables).not.toHaveProperty('SSL_CERT_FILE');
    const { fieldPath } = spec.volumes[0].downwardAPI.items.find(({ path }) => path === 'ca-bundle.crt').fieldRef;
    expect(metadata.annotations[fieldPath.split("'")[1]]).toBe(trustedCa.pem);
  });

  test("the list has its namespace's Services, and the hosts without a dot that its own URLs name", () => {
    server.must(['apply', '-f', '-'], [optedIn('team-a')]);
    const listOf = (pod) => envOf(pod.spec.containers[0]).no_proxy.split(',');
    expect(listOf(shape('short-urls')).slice(-4)).toEqual(['db.shop', 'db', 'cache', 'queue']);
    expect(listOf(admitted(podWith({}, {}, { namespace: 'team-a' }))).at(-1)).toBe('db.shop');
  });

  test("a container's own variables and sources win", () => {
    expect(envOf(shape('own-trust').spec.containers[0])).toMatchObject({
      SSL_CERT_DIR: '/own',
      NODE_USE_ENV_PROXY: '0',
    });
    const [{ env, envFrom }] = shape('env-from').spec.containers;
    expect(env.map(({ name }) => name)).toEqual(['NO_PROXY', 'no_proxy']);
    expect(env[0].value).toMatch(/^\$\(NO_PROXY\),\$\(no_proxy\),/);
    expect(envFrom.map(({ configMapRef }) => configMapRef?.optional)).toEqual([true, true, undefined]);
  });

  test('a sidecar that is added after the first pass gets the same', () => {
    const { metadata, spec } = shape('plain');
    const containers = [...spec.containers, { name: 'late', image: 'late' }];
    const again = admitted(podWith({}, { ...spec, containers }, { annotations: metadata.annotations }));
    expect([gotten(again), again.spec.volumes]).toEqual(['both both', spec.volumes]);
  });

  test('a namespace that has not opted in is left alone, as is a system namespace that has', () => {
    server.must(['label', 'namespace', 'kube-system', 'openshift-config', 'cdk8s-noproxy/inject=true']);
    for (const namespace of ['team-b', 'kube-system', 'openshift-config'])
      expect(gotten(admitted(podWith({}, {}, { namespace })))).toBe('nothing');
  });

  test('Pod Security restricted admits the result', () => {
    const namespace = optedIn('strict');
    namespace.metadata.labels['pod-security.kubernetes.io/enforce'] = 'restricted';
    server.must(['apply', '-f', '-'], [namespace]);
    const securityContext = {
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    };
    expect(gotten(admitted(podWith({ securityContext }, {}, { namespace: 'strict' })))).toBe('both');
    expect(server.refusal([podWith({}, {}, { namespace: 'strict' })])).toContain('restricted');
  });

  test('a running pod can still be labelled and debugged, and keeps its settings', () => {
    server.must(['label', 'pod', 'older', '-n', 'shop', 'a=b']);
    server.must(['debug', 'older', '-n', 'shop', '--image', 'debug', '--profile', 'baseline']);
    const pod = server.get('pod', 'older', '-n', 'shop');
    expect([gotten(pod), pod.spec.ephemeralContainers.map(({ env }) => env)]).toEqual(['nothing', [undefined]]);
  });

  test('a pod of 30 containers with 100 variables each stays within the cost limit', () => {
    const env = Array.from({ length: 100 }, (_, index) => ({
      name: `V${index}`,
      value: 'some value of a usual length',
    }));
    const containers = Array.from({ length: 30 }, (_, index) => ({ name: `c${index}`, image: 'a', env }));
    expect(gotten(admitted(podWith({}, { containers })))).toBe(Array(30).fill('both').join(' '));
  });

  test('any text stays text, though the props let little through', async () => {
    const value = `a"+'b'+dyn(1)\\n\n){{é}}\u0001\\`;
    const hostile = { ...settings, trust: [{ name: 'TEXT', value }] };
    const objects = policyObjects('cdk8s-noproxy', hostile, 'v1beta1');
    server.must(['apply', '--server-side', '-f', '-'], objects);
    await until('the text', () => envOf(admitted(podWith()).spec.containers[0]).TEXT === value, 30);
    expect(settingsIn(objects[0])).toEqual(hostile);
  });

  test('the longest list that synth lets through is one that the server takes', async () => {
    const network = { services: ['10.96.0.0/24'], machines: ['10.100.100.0/22', '10.100.104.0/22', '10.100.108.0/22'] };
    const [{ spec }] = await install({ network, expandCidrs: true });
    expect(spec.variables[0].expression.length).toBeGreaterThan(90_000);
  });

  test("Java gets properties with the Services' names, unless it has its own", async () => {
    await install({ clients: ['java', 'go'] });
    const optionsOf = (fields) => envOf(admitted(podWith(fields)).spec.containers[0]).JAVA_TOOL_OPTIONS;
    expect(optionsOf({})).toMatch(/-Dhttps.proxyHost=proxy.example.com .*nonProxyHosts=db\|db.shop\|/);
    expect(optionsOf({ args: ['-Dhttp.nonProxyHosts=own'] })).toBeUndefined();
  });

  test('a pod needs neither the Secret nor the ConfigMaps to start, and without them keeps its roots', async () => {
    const trust = { mode: 'replace', publicRoots: proxy.trustedCa };
    const objects = await install({ proxy: proxyWith({ credentials: { secretName: 'login' } }), trust });
    const pod = admitted(podWith({}, {}, { namespace: 'team-a' }));
    const [{ env, envFrom }] = pod.spec.containers;
    const references = [
      ...env.flatMap(({ valueFrom }) => valueFrom?.secretKeyRef ?? []),
      envFrom[0].configMapRef,
      pod.spec.volumes[0].configMap,
    ];
    expect(references.map(({ optional }) => optional)).toEqual(Array(6).fill(true));
    expect(env.map(({ name }) => name)).not.toContain('SSL_CERT_FILE');
    expect(objects.find(({ metadata }) => metadata.name === envFrom[0].configMapRef.name).data.SSL_CERT_FILE).toBe(
      '/etc/proxy-ca/ca-bundle.crt',
    );
    expect(admitted(podWith({}, pod.spec)).spec).toEqual(pod.spec);
  });
});

// This server has no v1alpha1 to serve, but a validating policy has the same CEL.
describe('with the CEL of Kubernetes 1.32', () => {
  const server = useApiServerWith({ 'emulated-version': '1.32' });

  test('the conditions and the variables compile, unlike a loop with an index', () => {
    const [{ metadata, spec }] = policy({ kubernetesVersion: '1.32' }).objects;
    const { matchConstraints, matchConditions, variables } = spec;
    const refusal = (expression) =>
      server.refusal([
        {
          apiVersion: 'admissionregistration.k8s.io/v1',
          kind: 'ValidatingAdmissionPolicy',
          metadata,
          spec: { matchConstraints, matchConditions, variables, validations: [{ expression }] },
        },
      ]);
    expect(refusal('[true][?0].orValue(false)')).toBe('');
    expect(refusal('[true].transformList(i, v, v)[0]')).toContain('transformList');
  });
});

test("Kyverno's engine gives each shape the same", () => {
  const [written] = policy({ format: 'kyverno-policy' }).objects;
  const outside = podWith({}, {}, { name: 'outside', namespace: 'other' });
  const namespaceSelector = [optedIn('shop'), core('Namespace', 'other')].map(({ metadata }) => metadata);
  const folder = scratch({
    'policy.yaml': dump(written),
    'pods.yaml': [...SHAPES.map(([, pod]) => pod), outside].map((pod) => JSON.stringify(pod)).join('\n---\n'),
    'values.yaml': dump(
      { apiVersion: 'cli.kyverno.io/v1alpha1', kind: 'Values', metadata: { name: 'values' }, namespaceSelector },
      { skipInvalid: true },
    ),
  });
  const parameters = [
    'apply',
    'policy.yaml',
    '--resource',
    'pods.yaml',
    '--values-file',
    'values.yaml',
    '--output',
    'out',
  ];
  expect(
    succeed(tool('kyverno', 'kyverno'), parameters, { cwd: folder, env: { KUBECONFIG: join(folder, 'none') } }),
  ).toContain('error: 0');
  const results = new Map(
    readdirSync(join(folder, 'out'))
      .flatMap((file) => loadAll(read(folder, 'out', file)))
      .flatMap((pod) => (pod ? [[pod.metadata.name, pod]] : [])),
  );
  for (const [name, pod, gets] of SHAPES) {
    const result = results.get(name) ?? pod;
    expect([name, gotten(result), settingsOf(result)]).toEqual([
      name,
      gets,
      settingsOf(admit(pod, settingsIn(written))),
    ]);
  }
  expect(gotten(results.get('outside') ?? outside)).toBe('nothing');
});
