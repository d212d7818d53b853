import { osOfStore, REFRESH, TRUST_STORES } from '../../../core/certificates';
import { nameOf, type Problem } from '../../../core/documents';
import { type Message, series } from '../../../core/values';
import { extend, type Rule } from '../../../model';
import type { ClientId } from '../../../model/clients';
import { caKey } from '../../../model/rules';
import { unusedCa } from '../../shared/rules';
import { isOurMount, isWithin, type Mount, ROOT_FOLDERS } from '../mounts';
import { CA_FILE_VARIABLES, type Container, type WorkloadTopology } from '../read';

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

/** Where the ConfigMap is not in the input, the place has to tell. */
function holdsCa({ path, files }: Mount): boolean {
  if (files.size === 0)
    return /^\/(usr\/local\/share\/ca-certificates|etc\/pki\/ca-trust\/source|etc\/ssl\/certs\/.*\.(crt|pem)$)/.test(
      path,
    );
  return [...files.values()].some(({ pem }) => pem?.value.includes('BEGIN CERTIFICATE'));
}

/** Why the container's client does not find a mounted CA. */
function unreadCa(
  { path, files }: Mount,
  { environment, clients, command, javaProperties, mounts }: Container,
): Message | undefined {
  const naming = [...environment.variables].flatMap(([name, { value }]) => (value?.includes(path) ? name : []));
  const os = osOfStore(`${path}/`);
  const fix = "Name the file in the client's own variable, such as SSL_CERT_DIR or NODE_EXTRA_CA_CERTS.";
  const isRefreshed = REFRESH.test(command);
  const isNamed = naming.length > 0 || command.includes(path);
  const namesStore =
    os && [...environment.variables.values()].some(({ value }) => value?.includes(TRUST_STORES[os].folder));
  if (os && os !== 'photon' && !isRefreshed && !isNamed && !namesStore)
    return {
      message: `A CA at ${path} is trusted only after ${TRUST_STORES[os].refresh} has run, and few images do that when they start.`,
      fix,
    };

  const inSystemStore = ROOT_FOLDERS.some((folder) => isWithin(path, folder)) || os !== undefined;
  const holders = [...files.values()].map(({ holder }) => (holder ? nameOf(holder) : ''));
  if (!inSystemStore && !isNamed && /proxy|corp/i.test([path, ...holders].join()))
    return {
      message: `No variable and no argument names the CA at ${path}, and no client looks there by itself.`,
      fix,
    };

  // A variable of the program's own may lead anywhere.
  const isForOthers =
    naming.length > 0 && naming.every((name) => [...CA_FILE_VARIABLES, 'SSL_CERT_DIR'].includes(name));
  if (clients.from === 'assumed' || command.includes(path) || !(inSystemStore || isForOthers)) return undefined;
  const hasKeyStore =
    javaProperties.has('javax.net.ssl.trustStore') ||
    /keytool/.test(command) ||
    environment.variables.has('USE_SYSTEM_CA_CERTS') ||
    mounts.some((other) => /cacerts|\/(security|java)$/.test(other.path));
  if (clients.ids.includes('java') && !hasKeyStore && !isRefreshed)
    return {
      message: `Java reads only its own key store, and passes over the CA at ${path}.`,
      fix: 'Import it into a key store, and name that in javax.net.ssl.trustStore.',
    };
  const reader = clients.ids
    .map((id) => CA_READERS[id])
    .find(
      (each) =>
        each && (each.hasOwnRoots ?? !inSystemStore) && !each.names.some((name) => environment.variables.has(name)),
    );
  const why = reader?.hasOwnRoots ? 'brings its own roots' : `does not read ${series(naming, 'or')}`;
  return (
    reader && {
      message: `This container's client ${why}, and passes over the CA at ${path}.`,
      fix: `Name the file in ${reader.names[0]}.`,
    }
  );
}

function inContainer(container: Container, generating: boolean): Problem[] {
  if (container.settings.length === 0 || container.environment.partial) return [];
  // The generator says itself which clients its own mount does not reach.
  const mounts = container.mounts.filter((mount) => holdsCa(mount) && !(generating && isOurMount(mount)));
  return mounts.flatMap((mount): Problem[] => {
    const fault = unreadCa(mount, container);
    return fault ? [{ ...fault, severity: 'warning', place: mount.place }] : [];
  });
}

function missingFile({ environment, mounts }: Container): Problem[] {
  return CA_FILE_VARIABLES.flatMap((name): Problem[] => {
    const { value = '', place } = environment.variables.get(name) ?? {};
    const mount = mounts.filter(({ path }) => isWithin(value, path)).sort((a, b) => b.path.length - a.path.length)[0];
    if (!place || !mount || mount.files.size === 0 || mount.files.has(value) || value === mount.path) return [];
    const there = series([...mount.files.keys()].slice(0, 5));
    const message = `${name} names ${value}, but the mount there has only ${there}, so the CA is never trusted.`;
    return [{ severity: 'error', message, fix: 'Name a file that is there.', place }];
  });
}

export const TRUST_RULES: readonly Rule<WorkloadTopology>[] = [
  {
    ...unusedCa,
    check: ({ containers }, { generating }) => containers.flatMap((each) => inContainer(each, generating)),
  },
  extend<WorkloadTopology>(caKey, ({ containers }) => containers.flatMap(missingFile)),
];
