/** How each operating system takes a CA. */
export interface TrustStore {
  readonly folder: string;
  readonly extension: string;
  readonly refresh: string;
}

export const TRUST_STORES = {
  ubuntu: { folder: '/usr/local/share/ca-certificates', extension: '.crt', refresh: 'update-ca-certificates' },
  rhel: { folder: '/etc/pki/ca-trust/source/anchors', extension: '.crt', refresh: 'update-ca-trust extract' },
  photon: { folder: '/etc/ssl/certs', extension: '.pem', refresh: 'rehash_ca_certificates.sh' },
} as const satisfies Record<string, TrustStore>;

type NodeOs = keyof typeof TRUST_STORES;

export const NODE_OSES = Object.keys(TRUST_STORES) as NodeOs[];

/** The system whose store a file lies in. */
export function osOfStore(path: string): NodeOs | undefined {
  return NODE_OSES.find((os) => path.startsWith(`${TRUST_STORES[os].folder}/`));
}

/** The system that an image's name suggests. */
export function osOfImage(image: string): NodeOs | undefined {
  if (/ubuntu|debian/i.test(image)) return 'ubuntu';
  if (/photon/i.test(image)) return 'photon';
  return /rhel|rocky|alma|centos|oracle|fedora/i.test(image) ? 'rhel' : undefined;
}

/** Matches a command that refreshes any of the stores. */
export const REFRESH = /update-ca-(certificates|trust)|rehash|trust extract/;
