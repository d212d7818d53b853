/** What a working cluster must be able to run. */
import { until } from '../support/tools';
import { PATIENCE } from './machine';

export const WEB_IMAGE = 'ghcr.io/example/web:1';

export const podOn = ({ name: nodeName }, name, image = WEB_IMAGE) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, namespace: 'default' },
  spec: { nodeName, containers: [{ name: 'web', image }] },
});

/** The network plugin fails until kube-proxy has written its rules, and the kubelet then waits long to try again. */
export function routesServices(machine) {
  const call = ['curl', '-sk', '--noproxy', '*', '--connect-timeout', '1', 'https://10.96.0.1/version'];
  return until(`kube-proxy on ${machine.name}`, () => machine.run(call).code === 0, PATIENCE);
}

/** Runs a pod whose image comes through the proxy, and reads a file from it. */
export async function runPod(cluster, machine, name = `on-${machine.name}`, image = WEB_IMAGE) {
  await routesServices(machine);
  await cluster.apply(podOn(machine, name, image));
  await cluster.ready(`pod/${name}`);
  return cluster.eventually(['exec', name, '--', 'cat', '/www/index.html']);
}

/** Starts a pod with a probe of each kind, behind the Service that the site's DNS knows. */
export async function serveWeb(cluster, machine) {
  const probe = (check) => ({ ...check, periodSeconds: 1, failureThreshold: 300 });
  const pod = podOn(machine, 'web');
  const [web] = pod.spec.containers;
  const containers = [
    { ...web, startupProbe: probe({ tcpSocket: { port: 8080 } }), readinessProbe: probe({ httpGet: { port: 8080 } }) },
    {
      name: 'grpc',
      image: 'registry.k8s.io/etcd:3',
      args: ['--listen-client-urls=http://0.0.0.0:2379', '--advertise-client-urls=http://127.0.0.1:2379'],
      readinessProbe: probe({ grpc: { port: 2379 } }),
    },
  ];
  const labels = { app: 'web' };
  await routesServices(machine);
  await cluster.apply(
    { ...pod, metadata: { ...pod.metadata, labels }, spec: { ...pod.spec, containers } },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: pod.metadata,
      spec: { clusterIP: '10.96.0.80', selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
    },
  );
  await cluster.ready('pod/web');
}

/** Probes pass, logs and exec work, and a pod on another node reaches this one by its address and by its Service. */
export async function expectToServe(cluster, machine, other) {
  await serveWeb(cluster, machine);
  expect(await cluster.eventually(['logs', 'web', '-c', 'grpc'])).toContain('etcd');
  expect(await runPod(cluster, other, 'caller')).toBe('hello\n');
  const address = await cluster.eventually(['get', 'pod', 'web', '-o', 'jsonpath={.status.podIP}']);
  for (const url of [`http://${address}:8080`, 'http://web'])
    expect(await cluster.eventually(['exec', 'caller', '--', 'curl', '-sSf', '-m', '5', url])).toBe('hello\n');
}
