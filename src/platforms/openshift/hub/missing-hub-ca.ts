import { fieldsAt, type Manifest, nameOf, typeOf } from '../../../core/documents';
import type { Rule } from '../../../model';
import { ENGINE_BUNDLE, IMAGE_SET_CONTROLLER, PROXY_TYPE } from '../common';

function mountsInjectedBundle(deployment: Manifest): boolean {
  const volumes = fieldsAt(deployment, ['spec', 'template', 'spec', 'volumes'], 'configMap', 'name');
  return nameOf(deployment) === IMAGE_SET_CONTROLLER && volumes.some(({ value }) => value === ENGINE_BUNDLE);
}

/** The network operator fills an injected ConfigMap with its own public roots, and adds only trustedCA. */
export const missingHubCa: Rule = {
  id: 'missing-hub-ca',
  summary:
    "The image set controller mounts OpenShift's injected bundle, but the hub's Proxy has no trustedCA to put into it.",
  remedy: "Give the hub's Proxy a trustedCA with the proxy's CA, or use the method caCerts.",
  findsAbsentProxy: true,
  check({ object, trust }, { inventory }) {
    if (
      typeOf(object) !== PROXY_TYPE ||
      trust.length > 0 ||
      !inventory.ofType('Deployment.apps').some(mountsInjectedBundle)
    )
      return [];
    const message = `The image set controller mounts ${ENGINE_BUNDLE}, but this Proxy has no trustedCA, so that holds only the public roots. Behind a proxy that re-signs TLS the console offers no release images.`;
    return [
      {
        severity: 'warning',
        message,
        fix: missingHubCa.remedy,
        place: { object, path: ['spec'] },
        prop: ['proxy', 'trustedCa'],
      },
    ];
  },
};
