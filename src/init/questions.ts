/** What `init` asks. Each question has a flag, and an example for when nobody answers. */

export interface Question {
  readonly flag: string;
  readonly prompt: string;
  /** The shell's variables that hold a likely answer. */
  readonly variables?: readonly string[];
}

export const QUESTIONS = {
  name: { flag: '--name <name>', prompt: 'the name of the cluster or workload' },
  httpProxy: {
    flag: '--http-proxy <url>',
    prompt: 'the proxy URL',
    variables: ['http_proxy', 'HTTP_PROXY', 'https_proxy', 'HTTPS_PROXY'],
  },
  httpsProxy: {
    flag: '--https-proxy <url>',
    prompt: 'the proxy for HTTPS, if it is another',
    variables: ['https_proxy', 'HTTPS_PROXY'],
  },
  noProxy: {
    flag: '--no-proxy <list>',
    prompt: "the site's own domains and CIDRs",
    variables: ['no_proxy', 'NO_PROXY'],
  },
  ca: { flag: '--ca <file>', prompt: "the file with the proxy's CA, if it re-signs TLS" },
  login: { flag: '--login <kind>', prompt: "the proxy's login, if it asks for one: none, placeholder or secret" },
  pods: { flag: '--pods <cidrs>', prompt: 'the pod network' },
  services: { flag: '--services <cidrs>', prompt: 'the service network' },
  machines: { flag: '--machines <cidrs>', prompt: "the nodes' network" },
  loadBalancers: { flag: '--load-balancers <cidrs>', prompt: 'the range from which the API server gets its address' },
  supervisor: { flag: '--supervisor <cidrs>', prompt: "the Supervisor's ranges" },
  apiHost: { flag: '--api-host <host>', prompt: "the API server's name or address" },
  managementAppsDomain: { flag: '--management-apps-domain <domain>', prompt: "the management cluster's apps domain" },
} as const satisfies Record<string, Question>;

export type QuestionKey = keyof typeof QUESTIONS;

/** The questions of a template, in their order, each with its example. An empty one means that it may be left out. */
export type Examples = Partial<Record<QuestionKey, string>>;

const PROXY: Examples = {
  httpProxy: 'http://proxy.example.com:8080',
  httpsProxy: '',
  noProxy: '.corp.example.com',
  ca: '',
  login: 'none',
};

export const TEMPLATES = {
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
} as const satisfies Record<string, Examples>;

export type TemplateName = keyof typeof TEMPLATES;

/** What a fleet file can start with. The first is the default. */
export const FLEET_KINDS = ['hosted-cluster', 'vks', 'kubeadm'] as const satisfies readonly TemplateName[];

export interface Starter {
  readonly template: TemplateName;
  /** The file that the user edits. */
  readonly source: 'main.ts' | 'fleet.yaml';
}
