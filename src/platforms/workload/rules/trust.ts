/** Rules on whether a container's clients find a mounted CA, and keep the public roots. */
import { canonicalCertificates, osOfStore, REFRESH, TRUST_STORES } from '../../../core/certificates';
import { nameOf, type Place, type Problem } from '../../../core/documents';
import { count, series } from '../../../core/values';
import { certificatesIn, extend, isPublicBundle, type Rule, type Trust } from '../../../model';
import type { ClientId } from '../../../model/clients';
import { caContent, caKey } from '../../../model/rules';
import { unusedCa } from '../../shared/rules';
import { CA_FILE_VARIABLES, hidesRoots, holdsCertificate, isAmongRoots, isWithin, type Mount } from '../mounts';
import { refusedByPython, runsStrictPython } from '../python';
import type { Container, WorkloadTopology } from '../read';

const OPENSSL = ['SSL_CERT_FILE', 'SSL_CERT_DIR'];
const NODE = ['NODE_EXTRA_CA_CERTS', 'NODE_USE_SYSTEM_CA', 'NODE_OPTIONS'];

/** The variables by which each client can be given a CA, and whether it has roots of its own in the place of the system's. */
const CA_READERS: Partial<Record<ClientId, { names: readonly string[]; hasOwnRoots?: true }>> = {
  go: { names: OPENSSL },
  curl: { names: ['CURL_CA_BUNDLE', ...OPENSSL, 'GIT_SSL_CAINFO', 'GIT_SSL_CAPATH'] },
  node: { names: NODE, hasOwnRoots: true },
  axios: { names: NODE, hasOwnRoots: true },
  'python-requests': { names: ['REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'PIP_CERT'], hasOwnRoots: true },
};

const CA_PLACES = /^\/(usr\/local\/share\/ca-certificates|etc\/pki\/ca-trust\/source|etc\/ssl\/certs\/.*\.(crt|pem)$)/;

/** Why the container's client does not find a mounted CA. */
function unreadCa({ path, files, place }: Mount, container: Container): Problem[] {
  const { clients, command, javaProperties, mounts } = container;
  const { variables } = container.environment;
  const warn = (id: string, message: string, fix: string): Problem[] => [
    { id, data: { container: container.name, path }, severity: 'warning', message, fix, place },
  ];
  const naming = [...variables].flatMap(([name, { value }]) => (value?.includes(path) ? name : []));
  const os = osOfStore(`${path}/`);
  const fix = "Name the file in the client's own variable, such as SSL_CERT_DIR or NODE_EXTRA_CA_CERTS.";
  const isRefreshed = REFRESH.test(command);
  const isNamed = naming.length > 0 || command.includes(path);
  const namesStore = os && [...variables.values()].some(({ value }) => value?.includes(TRUST_STORES[os].folder));
  if (os && os !== 'photon' && !isRefreshed && !isNamed && !namesStore) {
    const message = `A CA at ${path} is trusted only after ${TRUST_STORES[os].refresh} has run, and few images do that when they start.`;
    return warn('store-not-refreshed', message, fix);
  }

  const inSystemStore = isAmongRoots(path) || os !== undefined;
  const holders = [...files.values()].map(({ holder }) => (holder ? nameOf(holder) : ''));
  if (!inSystemStore && !isNamed && /proxy|corp/i.test([path, ...holders].join())) {
    const message = `No variable and no argument names the CA at ${path}, and no client looks there by itself.`;
    return warn('unnamed-mount', message, fix);
  }

  // A variable of the program's own may lead anywhere.
  const isForOthers =
    naming.length > 0 && naming.every((name) => [...CA_FILE_VARIABLES, 'SSL_CERT_DIR'].includes(name));
  if (clients.from === 'assumed' || command.includes(path) || !(inSystemStore || isForOthers)) return [];
  const hasKeyStore =
    javaProperties.has('javax.net.ssl.trustStore') ||
    /keytool/.test(command) ||
    variables.has('USE_SYSTEM_CA_CERTS') ||
    mounts.some((other) => /cacerts|\/(security|java)$/.test(other.path));
  if (clients.ids.includes('java') && !hasKeyStore && !isRefreshed) {
    const message = `Java reads only its own key store, and ignores the CA at ${path}.`;
    return warn('java-key-store', message, 'Import it into a key store, and name that in javax.net.ssl.trustStore.');
  }
  const reader = clients.ids
    .flatMap((id) => CA_READERS[id] ?? [])
    .find(({ hasOwnRoots = !inSystemStore, names }) => hasOwnRoots && !names.some((name) => variables.has(name)));
  if (!reader) return [];
  const why = reader.hasOwnRoots ? 'brings its own roots' : `does not read ${series(naming, 'or')}`;
  const message = `This container's client ${why}, and ignores the CA at ${path}.`;
  return warn('unread-mount', message, `Name the file in ${reader.names[0]}.`);
}

function unreadCas(container: Container, generating: boolean): Problem[] {
  if (container.settings.length === 0 || container.environment.partial) return [];
  // Where the ConfigMap is not in the input, the place has to tell.
  const holdsCa = ({ path, files }: Mount): boolean =>
    files.size === 0 ? CA_PLACES.test(path) : [...files.values()].some(holdsCertificate);
  // The generator says itself which clients its own mount does not reach.
  const mounts = container.mounts.filter((mount) => holdsCa(mount) && !(generating && mount.isOurs));
  return mounts.flatMap((mount) => unreadCa(mount, container));
}

function missingFile({ name: container, environment, mounts }: Container): Problem[] {
  return CA_FILE_VARIABLES.flatMap((name): Problem[] => {
    const { value = '', place } = environment.variables.get(name) ?? {};
    const mount = mounts.filter(({ path }) => isWithin(value, path)).sort((a, b) => b.path.length - a.path.length)[0];
    if (!place || !mount || mount.files.size === 0 || mount.files.has(value) || value === mount.path) return [];
    const data = { container, variable: name, path: value };
    const there = series([...mount.files.keys()].slice(0, 5));
    const message = `${name} names ${value}, but the mount there has only ${there}, so the CA is never trusted.`;
    return [{ id: 'missing-file', data, severity: 'error', message, fix: 'Name a file that is there.', place }];
  });
}

/** The generator says it of its own mount, as it can tell the proxy's CA from the public roots there. */
function refusedCas(container: Container, generating: boolean): Problem[] {
  const mounts = runsStrictPython(container) ? container.mounts.filter(({ isOurs }) => !(generating && isOurs)) : [];
  return mounts.flatMap(({ files, place }) =>
    refusedByPython(canonicalCertificates(certificatesIn([...files.values()]))).map((message): Problem => ({
      ...message,
      severity: 'warning',
      place,
    })),
  );
}

export const TRUST_RULES: readonly Rule<WorkloadTopology>[] = [
  { ...unusedCa, check: ({ containers }, { generating }) => containers.flatMap((each) => unreadCas(each, generating)) },
  extend<WorkloadTopology>({ ...caKey, findsAbsentProxy: true }, ({ containers }) => containers.flatMap(missingFile)),
  extend<WorkloadTopology>({ ...caContent, findsAbsentProxy: true }, ({ containers }, { generating }) =>
    containers.flatMap((each) => refusedCas(each, generating)),
  ),
];

/** Nothing for a complete bundle, and for one that cannot be seen. */
function fewCertificates(trust: readonly Trust[]): string | undefined {
  const certificates = certificatesIn(trust);
  const { length } = certificates;
  return length > 0 && !isPublicBundle(certificates) ? count(length, 'certificate') : undefined;
}

function replacedRoots({ name: container, mounts, environment, clients }: Container): Problem[] {
  const warn = (id: string, path: string, cause: string, fix: string, place: Place): Problem => {
    const message = `${cause}, so every site that the proxy does not re-sign fails verification.`;
    return { id, data: { container, path }, severity: 'warning', message, fix, place, prop: ['trust'] };
  };
  const byMount = mounts.flatMap(({ path, files, place }) => {
    const few = hidesRoots(path) && fewCertificates([...files.values()]);
    const fix = 'Mount the CA as one more file, with subPath, or mount a bundle that has the public roots too.';
    const cause = `The mount at ${path} replaces the image's public roots with ${few}`;
    return few ? warn('by-mount', path, cause, fix, place) : [];
  });
  // Go still reads the system's folder when SSL_CERT_FILE replaces its file.
  const isOnlyGo = clients.from !== 'assumed' && clients.ids.every((id) => id === 'go');
  const names = ['REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', ...(isOnlyGo ? [] : ['SSL_CERT_FILE'])];
  const byVariable = names.flatMap((name) => {
    const { value = '', place } = environment.variables.get(name) ?? {};
    const few = fewCertificates(mounts.flatMap(({ files }) => files.get(value) ?? []));
    const cause = `${name} replaces the public roots with the ${few} of ${value}`;
    const fix = 'Give it a bundle that has the public roots too.';
    return few && place ? warn('by-variable', value, cause, fix, place) : [];
  });
  return [...byMount, ...byVariable.slice(0, 1)];
}

export const hiddenPublicRoots: Rule<WorkloadTopology> = {
  id: 'hidden-public-roots',
  findsAbsentProxy: true,
  summary: "A mount or a variable replaces the image's public roots with the corporate CA alone.",
  remedy: 'Add the CA to the public roots, or replace them with a complete bundle.',
  check: (topology) => topology.containers.flatMap(replacedRoots),
};
