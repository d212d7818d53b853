/** What `init` asks. Each question has a flag. Every run of the command line loads this. */
export const QUESTIONS = {
  name: { flag: '--name <name>', prompt: 'the name of the cluster or workload' },
  httpProxy: { flag: '--http-proxy <url>', prompt: 'the proxy URL' },
  httpsProxy: { flag: '--https-proxy <url>', prompt: 'the proxy URL for HTTPS, if it is different' },
  noProxy: { flag: '--no-proxy <list>', prompt: 'your own domains and CIDRs, which bypass the proxy' },
  ca: { flag: '--ca <file>', prompt: "the file with the proxy's CA, if it re-signs TLS" },
  login: { flag: '--login <kind>', prompt: "where the proxy's login is kept: none, placeholder or secret" },
  pods: { flag: '--pods <cidrs>', prompt: 'the pod network' },
  services: { flag: '--services <cidrs>', prompt: 'the service network' },
  machines: { flag: '--machines <cidrs>', prompt: "the nodes' network" },
  loadBalancers: { flag: '--load-balancers <cidrs>', prompt: 'the range from which the API server gets its address' },
  supervisor: { flag: '--supervisor <cidrs>', prompt: "the Supervisor's address ranges" },
  apiHost: { flag: '--api-host <host>', prompt: "the API server's name or address" },
  managementAppsDomain: { flag: '--management-apps-domain <domain>', prompt: "the management cluster's apps domain" },
};

export type QuestionKey = keyof typeof QUESTIONS;

/** What a fleet file can start with. The first is the default. */
export const FLEET_KINDS = ['hosted-cluster', 'vks', 'kubeadm'] as const;
export const TEMPLATES = [...FLEET_KINDS, 'workload'] as const;

export type TemplateName = (typeof TEMPLATES)[number];
