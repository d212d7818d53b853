/** How a pod comes to trust the proxy's CA, without losing the public roots. */
import { certificatesOf } from '../../core/certificates/ca-bundle';
import { canonicalCertificates, type Certificate, toPem } from '../../core/certificates/pem';
import { javaTrustStore, subjectHash } from '../../core/certificates/trust-stores';
import { type Diagnostic, invalidProp, type Manifest, manifest, untilAcknowledged } from '../../core/documents';
import { canonicalJson, type Json, type Path, setAt, shellQuoted, shortHash, upsert } from '../../core/values';
import { CA_KEY, isPublicBundle } from '../../model';
import { PORTABLE_CLIENTS } from '../../model/clients/spelling';
import { clientLimit, preventPruning, type ProxyRequest } from '../../model/writing';
import { INJECT_LABEL } from '../openshift/common';
import { CA_FILE_VARIABLES, DEBIAN_ROOTS, GIT_CONFIG, hidesRoots } from './mounts';
import { layoutOf } from './pods';
import type { WorkloadProps } from './props';

const JAVA_KEY = 'cacerts.jks';

/** OpenSSL's folders on Debian and Alpine, and on RHEL. */
const SYSTEM_FOLDERS = ['/etc/ssl/certs', '/etc/pki/tls/certs', '/etc/pki/ca-trust/extracted/pem/directory-hash'];

export interface TrustPlan {
  readonly mountPath: string;
  /** The `configMap` of the volume. */
  readonly volume: Json;
  readonly variables: Readonly<Record<string, string>>;
  readonly javaProperties: Readonly<Record<string, string>>;
  /** Changes with the certificates, where the ConfigMap's name does not. */
  readonly checksum?: string;
  readonly diagnostics: readonly Diagnostic[];
  configMap(namespace: string | undefined): Manifest | undefined;
}

export function injectedConfigMap(name: string, namespace: string | undefined): Manifest {
  // No data: the network operator fills it, and would overwrite ours.
  const configMap = manifest('v1', 'ConfigMap', name, namespace, {});
  setAt(configMap, ['metadata', 'labels', INJECT_LABEL], 'true');
  return configMap;
}

export function mountVolume(object: Manifest, container: Path, name: string, configMap: Json, mountPath: string): void {
  upsert(object, [...(layoutOf(object).spec ?? []), 'volumes'], { name, configMap });
  upsert(object, [...container, 'volumeMounts'], { name, mountPath, readOnly: true });
}

function replacingVariables(file: string): Record<string, string> {
  return Object.fromEntries(CA_FILE_VARIABLES.map((name) => [name, file]));
}

/**
 * git takes one folder and one file, and fails if the file is missing. Red Hat's has its roots only in a file, so the
 * CA goes into the folder. Debian's has them only in the folder, so there, and only there, their file has to be named.
 * git passes over an include that it cannot find, and this path leads through a folder that comes with that file.
 */
function gitVariables(mountPath: string): Record<string, string> {
  const include = `include.path=/usr/share/ca-certificates/../../..${mountPath}/gitconfig`;
  return { GIT_SSL_CAPATH: mountPath, [GIT_CONFIG]: shellQuoted(include) };
}

/** `isExisting`: the ConfigMap is the user's own, and has nothing but the bundle. */
export function addingVariables(mountPath: string, isExisting: boolean): Record<string, string> {
  const file = `${mountPath}/${CA_KEY}`;
  return {
    // This is all that httpx then reads, so it lists the image's own folders too.
    SSL_CERT_DIR: [mountPath, ...SYSTEM_FOLDERS].join(':'),
    NODE_EXTRA_CA_CERTS: file,
    ...(isExisting ? { GIT_SSL_CAPATH: '/etc/ssl/certs', GIT_SSL_CAINFO: file } : gitVariables(mountPath)),
  };
}

export function javaTrustProperties(mountPath: string): Record<string, string> {
  return { 'javax.net.ssl.trustStore': `${mountPath}/${JAVA_KEY}` };
}

/** Each certificate under the name by which OpenSSL finds it in a folder. */
function hashedFiles(certificates: readonly Certificate[]): Record<string, string> {
  const hashes = certificates.map(({ pem }) => subjectHash(pem));
  const nameAt = (index: number): string =>
    `${hashes[index]}.${hashes.slice(0, index).filter((hash) => hash === hashes[index]).length}`;
  return Object.fromEntries(certificates.map(({ pem }, index) => [nameAt(index), pem]));
}

/** Java is known to run here, so what it cannot do is a warning even if the user has not named it. */
export function javaLimit(id: string, problem: string, fix: string): Diagnostic[] {
  return clientLimit(['java'], ['java'], { id, message: problem, fix });
}

function injectedPlan(props: WorkloadProps, prefix: string, java: boolean): TrustPlan {
  const mountPath = props.trust?.mountPath?.replace(/\/$/, '') ?? '/etc/pki/ca-trust/extracted/pem';
  const name = props.trustedCaName ?? `${prefix}proxy-ca-injected`;
  const problem = 'cannot read the injected bundle, so it does not trust the proxy.';
  const fix = "Use trust: { mode: 'replace' }, or an image that imports the bundle when it starts.";
  return {
    mountPath,
    volume: { name, items: [{ key: CA_KEY, path: 'tls-ca-bundle.pem' }] },
    variables: replacingVariables(`${mountPath}/tls-ca-bundle.pem`),
    javaProperties: {},
    diagnostics: java ? javaLimit('java-injected-bundle', problem, fix) : [],
    configMap: (namespace) => injectedConfigMap(name, namespace),
  };
}

/** The clients that a plan does not reach. */
function unreached(props: WorkloadProps, existing: boolean, java: boolean): Diagnostic[] {
  const replaces = props.trust?.mode === 'replace';
  // The user's own ConfigMap has neither the hashed names, nor the wgetrc, nor the trust store.
  const reached = replaces ? PORTABLE_CLIENTS.filter((id) => id !== 'wget') : ['go', 'go-1.10', 'node', 'axios'];
  const clients = (props.clients ?? PORTABLE_CLIENTS).filter((id) => id !== 'java');
  const missed = clients.filter((id) => (existing ? !reached.includes(id) : !replaces && id === 'python-requests'));
  const id = existing ? 'existing-ca' : 'added-ca';
  const cannot = existing ? 'be given a CA from an existing ConfigMap' : "add a CA to the image's roots";
  const message = `cannot ${cannot}, and will not trust the proxy.`;
  const replace = "Use trust: { mode: 'replace', publicRoots }.";
  const fix = existing ? 'Give the certificates with CaBundle.fromFile.' : replace;
  return [
    ...clientLimit(props.clients, missed, { id, message, fix }),
    ...(java && (existing || !replaces) ? javaLimit(`java-${id}`, message, fix) : []),
  ];
}

/** Nothing, if there is no CA to trust. `java`: some container runs it. */
export function planTrust(
  props: WorkloadProps,
  request: ProxyRequest,
  prefix: string,
  java: boolean,
): TrustPlan | undefined {
  const { trust = { mode: 'add' } } = props;
  if (trust.mode === 'openshift') return injectedPlan(props, prefix, java);
  const { existingCaName } = request;
  if (request.certificates.length === 0 && !existingCaName) return undefined;

  const mountPath = trust.mountPath?.replace(/\/$/, '') ?? '/etc/proxy-ca';
  const file = `${mountPath}/${CA_KEY}`;
  const replaces = trust.mode === 'replace';
  const publicRoots = replaces ? trust.publicRoots : undefined;
  const certificates = canonicalCertificates([...request.certificates, ...certificatesOf(publicRoots)]);
  // One fixed name can hold only one content, so that has the trust store whether or not this workload needs it.
  const withJava = replaces && (java || props.trustedCaName !== undefined) && !existingCaName;
  const content = {
    // No variable reaches GNU Wget's roots, but its own settings add to them.
    data: {
      [CA_KEY]: toPem(certificates),
      wgetrc: `ca_certificate = ${file}\n`,
      ...(replaces ? {} : { gitconfig: `[http]\nsslCAInfo = ${DEBIAN_ROOTS}\n`, ...hashedFiles(certificates) }),
    },
    ...(withJava && { binaryData: { [JAVA_KEY]: javaTrustStore(certificates).toString('base64') } }),
  };
  const checksum = shortHash(canonicalJson(content));
  const name = existingCaName ?? props.trustedCaName ?? `${prefix}proxy-ca-${checksum}`;
  const errors: Diagnostic[] = [];
  if (!replaces && hidesRoots(mountPath)) {
    const message = `A mount at ${mountPath} hides the image's public roots.`;
    const fix = "Use another folder, or mode: 'replace' with publicRoots.";
    errors.push(invalidProp(['trust', 'mountPath'], { id: 'mount-hides-roots', data: { mountPath }, message, fix }));
  }
  if (publicRoots && (publicRoots.existingName ?? existingCaName)) {
    const message = 'A CA bundle that refers to an existing object cannot be merged with another bundle.';
    const fix = 'Give both as files, or put both into your ConfigMap.';
    errors.push(invalidProp(['trust', 'publicRoots'], { id: 'existing-bundle-joined', message, fix }));
  }
  if (replaces && !publicRoots && !existingCaName && !isPublicBundle(certificates)) {
    const message =
      "The proxy's CA alone would replace the public roots, so every site that the proxy does not re-sign fails verification.";
    const problem = { id: 'no-public-roots', message, fix: 'Give trust.publicRoots.' };
    errors.push(untilAcknowledged({ ...problem, rule: 'hidden-public-roots', severity: 'error', prop: ['trust'] }));
  }
  return {
    mountPath,
    volume: { name },
    variables: {
      ...(replaces ? replacingVariables(file) : addingVariables(mountPath, existingCaName !== undefined)),
      ...(!existingCaName && { WGETRC: `${mountPath}/wgetrc` }),
    },
    javaProperties: withJava ? javaTrustProperties(mountPath) : {},
    checksum: props.trustedCaName && !existingCaName ? checksum : undefined,
    diagnostics: [...errors, ...unreached(props, existingCaName !== undefined, java)],
    configMap(namespace) {
      if (existingCaName) return undefined;
      const configMap = manifest('v1', 'ConfigMap', name, namespace, content);
      // Pods of the previous ReplicaSet still mount the old one.
      preventPruning(configMap, !props.trustedCaName);
      return configMap;
    },
  };
}
