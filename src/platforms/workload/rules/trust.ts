import type { ClientId } from '../../../clients';
import { osOfStore, REFRESH, TRUST_STORES } from '../../../core/certificates';
import type { Problem } from '../../../core/documents';
import { series } from '../../../core/values';
import { extend, type Rule } from '../../../model';
import { caKey } from '../../../rules/ca-key';
import { unusedCa } from '../../shared/rules';
import { isWithin, ROOT_FOLDERS } from '../mounts';
import { CA_FILE_VARIABLES, type Container, type WorkloadTopology } from '../read';

/** The clients that pass over the system's store, and what each reads instead. */
const OWN_ROOTS: Partial<Record<ClientId, readonly string[]>> = {
  node: ['NODE_EXTRA_CA_CERTS', 'NODE_USE_SYSTEM_CA', 'NODE_OPTIONS'],
  axios: ['NODE_EXTRA_CA_CERTS', 'NODE_USE_SYSTEM_CA', 'NODE_OPTIONS'],
  'python-requests': ['REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
};

function inContainer({ mounts, environment, clients, command, settings }: Container): Problem[] {
  const has = (name: string): boolean => environment.variables.has(name);
  const values = [command, ...[...environment.variables.values()].map(({ value }) => value ?? '')].join(' ');
  const cas = mounts.filter(({ files }) =>
    [...files.values()].some(({ pem }) => pem?.value.includes('BEGIN CERTIFICATE')),
  );
  if (settings.length === 0 || environment.partial) return [];
  return cas.flatMap(({ path, place }): Problem[] => {
    const os = osOfStore(`${path}/`);
    if (os && os !== 'photon' && !REFRESH.test(command) && !values.includes(TRUST_STORES[os].folder)) {
      const message = `A CA at ${path} is trusted only after ${TRUST_STORES[os].refresh} has run, and few images do that when they start.`;
      const fix = "Name the file in the client's own variable, such as SSL_CERT_DIR or NODE_EXTRA_CA_CERTS.";
      return [{ severity: 'warning', message, fix, place }];
    }
    const inSystemStore =
      ROOT_FOLDERS.some((folder) => isWithin(path, folder)) ||
      isWithin(environment.variables.get('SSL_CERT_FILE')?.value ?? '', path);
    const names = clients.ids.map((id) => OWN_ROOTS[id]).find((own) => own && !own.some(has));
    if (!inSystemStore || !names) return [];
    return [
      {
        severity: 'warning',
        message: `This container's client brings its own roots and passes over the CA at ${path}.`,
        fix: `Name the file in ${names[0]}.`,
        place,
      },
    ];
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
  { ...unusedCa, check: ({ containers }) => containers.flatMap(inContainer) },
  extend<WorkloadTopology>(caKey, ({ containers }) => containers.flatMap(missingFile)),
];
