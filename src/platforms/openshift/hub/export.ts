/** The formats of `export` that OpenShift reads. */

import { type Manifest, manifest } from '../../../core/documents';
import { dumpDocuments, dumpYaml, withoutNulls } from '../../../core/values';
import type { ExportWriter } from '../../../model/writing';
import { INFRA_ENV_VERSION } from '../common';
import { assistedServiceRoutes } from '../management-cluster';

const proxyObject = (): Manifest => manifest('config.openshift.io/v1', 'Proxy', 'cluster', undefined, { spec: {} });

export const PLATFORM_FORMATS = {
  // The installer makes the cluster's Proxy of these keys, so that is what is audited.
  'install-config': {
    takesProxyStep: true,
    needsPem: true,
    build: proxyObject,
    print: (_, { values, pem }) => dumpYaml(withoutNulls({ proxy: values, additionalTrustBundle: pem })),
  },
  'openshift-proxy': {
    takesProxyStep: true,
    build: proxyObject,
    print: (objects) => dumpDocuments(objects.toReversed()),
  },
  'infra-env': {
    takesProxyStep: true,
    routes: assistedServiceRoutes,
    build: ({ name, namespace, pullSecret }) =>
      manifest(INFRA_ENV_VERSION, 'InfraEnv', name, namespace, { spec: { pullSecretRef: { name: pullSecret } } }),
    print: dumpDocuments,
  },
} satisfies Record<string, ExportWriter>;
