import type { ClientId } from '../clients';
import { fieldAt, type Problem } from '../core/documents';
import { stringAt } from '../core/values';
import { certificatesIn, isHidden, isProxied, notYetTrusted, type Rule, type Topology } from '../model';
import { ADDITIONAL_CA, isHosted, trustAt, TRUSTED_CA } from '../platforms/hypershift/read';
import { scriptOf } from '../platforms/kubeadm/bootstrap';
import { isKubeadm, type Machines } from '../platforms/kubeadm/read';
import { osOfStore, TRUST_STORES } from '../platforms/kubeadm/trust-stores';
import { isWithin, ROOT_FOLDERS } from '../platforms/workload/mounts';
import { type Container, isWorkload } from '../platforms/workload/read';

const REFRESH = /update-ca-(certificates|trust)|rehash|trust extract/;

/** The clients that pass over the system's store, and what each reads instead. */
const OWN_ROOTS: Partial<Record<ClientId, readonly string[]>> = {
  node: ['NODE_EXTRA_CA_CERTS', 'NODE_USE_SYSTEM_CA', 'NODE_OPTIONS'],
  axios: ['NODE_EXTRA_CA_CERTS', 'NODE_USE_SYSTEM_CA', 'NODE_OPTIONS'],
  'python-requests': ['REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
};

function onNodes(machines: Machines): Problem[] {
  // Under Ignition the system refreshes its store at boot.
  if (machines.format === 'ignition') return [];
  return machines.files.flatMap(({ path, place }): Problem[] => {
    const os = osOfStore(path);
    // Go reads every file in Photon's folder, refreshed or not.
    if (!os || os === 'photon') return [];
    if (os === 'ubuntu' && !path.endsWith('.crt')) {
      return [
        {
          severity: 'warning',
          message: `update-ca-certificates passes over ${path}, as its name does not end in .crt, so the CA is never trusted.`,
          fix: 'Rename it.',
          place,
        },
      ];
    }
    if (REFRESH.test(scriptOf(machines))) return [];
    const { refresh } = TRUST_STORES[os];
    return [
      {
        severity: 'warning',
        message: `No command runs ${refresh} before kubeadm, so ${path} is not trusted when images are pulled.`,
        fix: `Put it first in preKubeadmCommands, and restart containerd after it.`,
        place,
      },
    ];
  });
}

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
      return [
        {
          severity: 'warning',
          message,
          fix: "Name the file in the client's own variable, such as SSL_CERT_DIR or NODE_EXTRA_CA_CERTS.",
          place,
        },
      ];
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

function lacksProxyCa(topology: Topology): Problem[] {
  const bundle = trustAt(topology, ADDITIONAL_CA);
  const [seen] = bundle.filter((trust) => trust.pem && !isHidden(trust));
  const wanted = certificatesIn(trustAt(topology, TRUSTED_CA));
  if (!seen || !isProxied(topology) || wanted.length === 0 || notYetTrusted(wanted, bundle).length < wanted.length)
    return [];
  return [
    {
      severity: 'warning',
      message:
        "additionalTrustBundle has none of trustedCA's certificates, and openshift-apiserver is given only that bundle, so image imports through a proxy that re-signs TLS fail.",
      fix: "Name a ConfigMap there that holds the proxy's CA too. That rolls the nodes.",
      place: seen.place,
    },
  ];
}

/** The bundle may be only a registry's, and then all is well. */
function inOneField(topology: Topology): Problem[] {
  const additional = fieldAt(topology.object, ADDITIONAL_CA);
  if (!additional || !isProxied(topology) || stringAt(topology.object, TRUSTED_CA)) return [];
  const names = [additional.value, ...certificatesIn(topology.trust).map(({ name }) => name)];
  return [
    {
      severity: names.some((name) => /proxy/i.test(name)) ? 'warning' : 'info',
      message:
        "additionalTrustBundle does not reach the guest's injected bundles, so its operators do not trust a proxy that re-signs TLS.",
      fix: 'Name the ConfigMap in spec.configuration.proxy.trustedCA too.',
      place: additional.place,
    },
  ];
}

export const unusedCa: Rule = {
  id: 'unused-ca',
  summary: 'A CA is delivered, but to a place that nothing reads.',
  remedy: "Refresh the system's store, or name the file in the variable that the client reads.",
  check(topology) {
    if (isKubeadm(topology)) return topology.machines.flatMap(onNodes);
    if (isWorkload(topology)) return topology.containers.flatMap(inContainer);
    return isHosted(topology) ? [...inOneField(topology), ...lacksProxyCa(topology)] : [];
  },
};
