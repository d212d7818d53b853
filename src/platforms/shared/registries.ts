/** The further hosts that a pull from a public registry dials. All was read and none was run, and such lists go stale. */

import { Inventory, Manifest, TEXT_FILE, Problem } from '../../core/documents';
import { remembered, words, series } from '../../core/values';
import { Rule, isProxied } from '../../model';

interface Registry {
  /** Its names. `*` stands for one part of a name, which the hosts below have as `$1`, `$2` and so on. */
  readonly names: readonly string[];
  /** Where it is dialled, if not at its name. */
  readonly host?: string;
  readonly tokens?: readonly string[];
  readonly blobs?: readonly string[];
  /** Listed with it, though the source does not say which pulls need them. */
  readonly possibly?: readonly string[];
  /** Why this row cannot be complete. */
  readonly caveat?: string;
  readonly source: string;
}

const QUAY_CDN = ['', '01', '02', '03', '04', '05', '06'].map((number) => `cdn${number}.quay.io`);
const QUAY = [...QUAY_CDN, 'quayio-production-s3.s3.amazonaws.com'];
const VERIFIER = 'openshift/osd-network-verifier 6137bdf, pkg/data/egress_lists/aws-hcp.yaml';
const DEPENDABOT = 'dependabot/proxy 006099b, internal/handlers/egress_allowlist_defaults.yaml';

export const REGISTRIES: readonly Registry[] = [
  { names: ['quay.io'], blobs: QUAY, source: VERIFIER },
  {
    names: ['registry.redhat.io', 'registry.access.redhat.com', 'registry.connect.redhat.com'],
    // Quay serves their layers.
    blobs: QUAY,
    possibly: ['sso.redhat.com', 'access.redhat.com', 'quay.io'],
    source: 'ansible/aap-docs, assembly-network-ports-protocols.adoc',
  },
  {
    names: ['docker.io', 'index.docker.io', 'registry-1.docker.io'],
    host: 'registry-1.docker.io',
    tokens: ['auth.docker.io'],
    blobs: ['production.cloudflare.docker.com', 'production.cloudfront.docker.com', '*.r2.cloudflarestorage.com'],
    source: 'docker/docs, content/manuals/desktop/setup/allow-list.md',
  },
  {
    names: ['registry.k8s.io'],
    blobs: ['cdn.registry.k8s.io', '*-docker.pkg.dev', 'prod-registry-k8s-io-*.s3.dualstack.*.amazonaws.com'],
    caveat:
      "registry.k8s.io has no stable list of hosts, because it redirects by the caller's address. Its owners recommend a mirror.",
    source: 'kubernetes/registry.k8s.io 093d55a, README.md and cmd/archeio; kubernetes/k8s.io, pull request 9784',
  },
  {
    names: ['ghcr.io'],
    blobs: ['pkg-containers.githubusercontent.com'],
    source: 'aquasecurity/trivy, the troubleshooting page of its manual',
  },
  {
    names: ['gcr.io', '*.gcr.io'],
    possibly: ['storage.googleapis.com', '*.pkg.dev'],
    source: 'docs.siderolabs.com, talos/v1.14/networking/egress-domains',
  },
  {
    names: ['mcr.microsoft.com'],
    blobs: ['*.data.mcr.microsoft.com'],
    source: 'microsoft/containerregistry, docs/client-firewall-rules.md',
  },
  {
    names: ['*.azurecr.io'],
    blobs: ['*.blob.core.windows.net'],
    possibly: ['$1.*.data.azurecr.io'],
    source:
      'MicrosoftDocs/azure-management-docs, articles/container-registry/container-registry-firewall-access-rules.md',
  },
  {
    names: ['*.dkr.ecr.*.amazonaws.com'],
    tokens: ['api.ecr.$2.amazonaws.com'],
    blobs: ['prod-$2-starport-layer-bucket.s3.$2.amazonaws.com'],
    source: 'awsdocs/amazon-ecr-user-guide, doc_source/vpc-endpoints.md',
  },
  {
    names: ['public.ecr.aws'],
    blobs: ['d2glxqk2uabbnd.cloudfront.net', 'd5l0dvt14r5h8.cloudfront.net'],
    caveat: 'The layer hosts of public.ecr.aws come from a bug report, not from AWS, so there may be others.',
    source: 'docker/sbx-releases, issue 525',
  },
  {
    names: ['registry.gitlab.com'],
    tokens: ['gitlab.com'],
    blobs: ['cdn.registry.gitlab-static.net'],
    possibly: ['storage.googleapis.com'],
    source: 'gitlabhq/gitlabhq, doc/user/gitlab_com/_index.md',
  },
  { names: ['nvcr.io'], blobs: ['layers.nvcr.io'], source: DEPENDABOT },
  { names: ['cgr.dev'], blobs: ['*.r2.cloudflarestorage.com'], source: DEPENDABOT },
  {
    names: ['docker.elastic.co'],
    tokens: ['docker-auth.elastic.co'],
    blobs: ['*.r2.cloudflarestorage.com'],
    source: DEPENDABOT,
  },
];

/** The row of a registry, with the parts of its name filled in. */
export function registryNamed(name: string): Registry | undefined {
  for (const row of REGISTRIES) {
    const patterns = row.names.map((each) => new RegExp(`^${each.replaceAll('.', '\\.').replaceAll('*', '([^.]+)')}$`));
    const pattern = patterns.find((each) => each.test(name));
    if (!pattern) continue;
    const filled = (hosts: readonly string[] = []): string[] => hosts.map((each) => name.replace(pattern, each));
    return { ...row, tokens: filled(row.tokens), blobs: filled(row.blobs), possibly: filled(row.possibly) };
  }
  return undefined;
}

/** The proxy's own configuration is only searched, as text. */
export const SQUID_FILE = /(^|[\\/])squid\.conf$/;

export function squidConfigs(inventory: Inventory): Manifest[] {
  const isSquid = ({ path }: Manifest): boolean => SQUID_FILE.test(String(path));
  return remembered(inventory, 'squid.conf', () => inventory.ofType(TEXT_FILE).filter(isSquid));
}

function blockedHosts(object: Manifest): Problem[] {
  const text = String(object.content).replace(/#.*/g, '');
  const acls = [...text.matchAll(/^\s*acl\s+(\S+)\s+(?:dstdomain|ssl::server_name)\s+(.+)/gm)];
  const allowed = acls.flatMap(([, name = '', hosts = '']) =>
    text.split('\n').some((line) => /^\s*http_access\s+allow\s/.test(line) && words(line).includes(name))
      ? words(hosts.trim())
      : [],
  );
  // Further hosts may be allowed by another file, by a pattern, or for a whole network.
  if (/^\s*include\s|_regex\s|dstdomain\s+"|allow\s+(all|localnet)\s*$/m.test(text)) return [];
  const isAllowed = (name: string): boolean =>
    allowed.some((each) => name === each || (each.startsWith('.') && `.${name}`.endsWith(each)));
  return allowed.flatMap((entry): Problem[] => {
    const { tokens = [], blobs = [] } = registryNamed(entry.replace(/^\./, '')) ?? {};
    const missing = series([...tokens.filter((name) => !isAllowed(name)), ...(blobs.some(isAllowed) ? [] : blobs)]);
    const message = `The proxy allows ${entry}, but not the hosts that a pull from it is sent on to, so images cannot be pulled.`;
    const [fix, place] = [
      `Allow ${missing} too. The command allowlist writes Squid's rules.`,
      { object, path: ['content'], text: entry },
    ];
    return missing ? [{ id: 'redirect-not-allowed', data: { entry }, severity: 'warning', message, fix, place }] : [];
  });
}

export const blockedRegistry: Rule = {
  id: 'blocked-registry',
  summary:
    'A squid.conf in the input allows a public registry, but not its token service or the hosts that serve its layers.',
  remedy: 'Allow the hosts that the finding names.',
  check: (topology, { inventory }) =>
    isProxied(topology) ? remembered(inventory, 'blocked', () => squidConfigs(inventory).flatMap(blockedHosts)) : [],
};
