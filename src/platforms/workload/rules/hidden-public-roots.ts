import type { Problem } from '../../../core/documents';
import { count } from '../../../core/values';
import { certificatesIn, isPublicBundle, type Rule, type Trust } from '../../../model';
import { hidesRoots } from '../mounts';
import type { Container, WorkloadTopology } from '../read';

const REPLACING = ['REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'SSL_CERT_FILE'];

/** Nothing for a complete bundle, and for one that cannot be seen. */
function fewCertificates(trust: readonly Trust[]): string | undefined {
  const certificates = certificatesIn(trust);
  return certificates.length > 0 && !isPublicBundle(certificates)
    ? count(certificates.length, 'certificate')
    : undefined;
}

function checkContainer({ mounts, environment, clients }: Container): Problem[] {
  const consequence = 'so every site that the proxy does not re-sign fails verification';
  const byMount = mounts.flatMap(({ path, files, place }): Problem[] => {
    const few = hidesRoots(path) && fewCertificates([...files.values()]);
    const fix = 'Mount the CA as one more file, with subPath, or mount a bundle that has the public roots too.';
    const message = `The mount at ${path} puts ${few} in the place of the image's public roots, ${consequence}.`;
    return few ? [{ severity: 'warning', message, fix, place, prop: ['trust'] }] : [];
  });
  // Go still reads the system's folder when SSL_CERT_FILE replaces its file.
  const names = REPLACING.filter(
    (name) => name !== 'SSL_CERT_FILE' || clients.from === 'assumed' || clients.ids.some((id) => id !== 'go'),
  );
  const byVariable = names.flatMap((name): Problem[] => {
    const { value = '', place } = environment.variables.get(name) ?? {};
    const few = fewCertificates(mounts.flatMap(({ files }) => files.get(value) ?? []));
    const fix = 'Give it a bundle that has the public roots too.';
    const message = `${name} puts the ${few} of ${value} in the place of the public roots, ${consequence}.`;
    return few && place ? [{ severity: 'warning', message, fix, place, prop: ['trust'] }] : [];
  });
  return [...byMount, ...byVariable.slice(0, 1)];
}

export const hiddenPublicRoots: Rule<WorkloadTopology> = {
  id: 'hidden-public-roots',
  summary: "A mount or a variable replaces the image's public roots with the corporate CA alone.",
  remedy: 'Add the CA beside the roots, or replace them with a complete bundle.',
  check: (topology) => topology.containers.flatMap(checkContainer),
};
