/** The values that `init` writes where nobody gave one. A starter with all of them is a demo, and one with some is a mistake. */
import { readFileSync } from 'node:fs';
import { type Diagnostic, FILE_KIND, throwErrors } from '../core/documents';
import { quote, words } from '../core/values';

const [PROXY_URL, SITE_DOMAIN] = ['http://proxy.example.com:8080', '.corp.example.com'];
const PROXY = { httpProxy: PROXY_URL, httpsProxy: '', noProxy: SITE_DOMAIN, ca: '', login: 'none' };

/** The questions of each starter, in their order, each with its example. An empty one means that it may be left out. */
export const STARTER_EXAMPLES = {
  'hosted-cluster': {
    name: 'blue',
    ...PROXY,
    pods: '10.132.0.0/14',
    services: '172.31.0.0/16',
    machines: '10.128.0.0/14',
    apiHost: 'api.blue.example.com',
    managementAppsDomain: 'apps.mgmt.example.com',
  },
  vks: {
    name: 'green',
    ...PROXY,
    pods: '192.168.128.0/18',
    services: '10.96.0.0/16',
    machines: '10.244.0.0/20',
    loadBalancers: '10.20.30.0/24',
    supervisor: '10.20.0.0/24',
  },
  kubeadm: {
    name: 'red',
    ...PROXY,
    pods: '192.168.0.0/16',
    services: '10.96.0.0/12',
    machines: '10.20.40.0/24',
    apiHost: '10.20.40.10',
  },
  workload: { name: 'shop', ...PROXY, pods: '10.244.0.0/16', services: '10.96.0.0/12' },
};

const EXAMPLES = new Set([
  ...Object.values(STARTER_EXAMPLES).flatMap(({ httpsProxy, ca, login, ...marked }) => Object.values(marked)),
  // The templates hold these themselves.
  'VM Network',
  ...words(`clusters default team-a team-b <path:secret/data/proxy#login> proxy-login
    example.com quay.io/openshift-release-dev/ocp-release:4.20.4-multi
    builtin-generic-v3.4.0 v1.33.1+vmware.1-fips-vkr.2 best-effort-medium vsan-default registry.example.com/web:1.0
    v1.33.1 vcenter.example.net 5F:6B:2E:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:01 dc1 ubuntu-2404-kube-v1.33.1`),
]);

const MARKED = /^(?!\s*(?:#|\/\/))(.*\S)\s+(?:#|\/\/) EXAMPLE\s*$/;

/** No cluster works behind a proxy in a domain that is reserved for examples. */
const EXAMPLE_PROXY = /httpProxy["']?: *["']?https?:\/\/[\w.-]*\bexample\.(com|net|org)\b(?![\w.-])/;

/** The keys that describe a site or a cluster. A demo may have its own name, entries and CA. */
const OF_SITE =
  /^(?!\s*(?:#|\/\/)).*\b(pods|services|machines|loadBalancers|supervisor|host|managementAppsDomain|baseDomain|releaseImage|namespace|server|thumbprint|datacenter|template|clusterClass|kubernetesVersion|vmClass|storageClass|image): *[^\s{].*$/gm;

/** Whether a marked line has an example is told from its values: quoted, or after a key or a bracket. */
function exampleIn(code: string): string | undefined {
  const values = [...code.matchAll(/'([^']*)'|"([^"]*)"|(?:: +|[[,] *)(?!['"[{ ])((?:(?!: )[^,\]}])+)/g)];
  return values.map(([, ...forms]) => forms.join('').trim()).find((value) => EXAMPLES.has(value));
}

/** The lines of a starter's fleet file or program that still have their example, once others have real values. */
export function leftoverExamples(file: string, text: string): Diagnostic[] {
  if (!text.includes(' EXAMPLE')) return [];
  const marked = text.split(/\r\n?|\n/).flatMap((line, index) => {
    const code = MARKED.exec(line)?.[1];
    return code ? { line: index + 1, value: exampleIn(code) } : [];
  });
  const isDemo =
    EXAMPLE_PROXY.test(text) &&
    marked.every(({ value }) => value) &&
    (text.match(OF_SITE) ?? []).every((line) => exampleIn(line.replace(/\s+(#|\/\/) .*/, ''))) &&
    marked.some(({ value }) => value !== PROXY_URL && value !== SITE_DOMAIN);
  return (isDemo ? [] : marked).flatMap(({ line, value }): Diagnostic | [] => {
    if (value === undefined) return [];
    return {
      rule: 'example-value',
      severity: 'error',
      isUnsafe: true,
      id: 'example-left-in',
      // A copied cluster has the same example again, and only its line tells the two apart.
      data: { value, line },
      object: { kind: FILE_KIND, name: file },
      span: { file, line },
      message: `${quote(value)} is still the example that init wrote.`,
      fix: 'Replace it. If it is right for you, delete the EXAMPLE comment on its line.',
    };
  });
}

/** Throws if a program from `init` has real values, and still has one that is marked `EXAMPLE`. Give it `__filename`. */
export function refuseLeftoverExamples(path: string): void {
  throwErrors(path, leftoverExamples(path, readFileSync(path, 'utf8')));
}
