/** The objects that `HubProxy` and `export` start from, before their URLs, list and CA are written. */
import * as z from 'zod';
import { annotate, ANNOTATIONS, type Manifest, manifest, nameOf, typeOf } from '../../../core/documents';
import { corporateProxy } from '../../../core/props/corporate-proxy';
import * as s from '../../../core/props/schema';
import { dumpDocuments, dumpYaml, withoutNulls } from '../../../core/values';
import { type ExportWriter, preventPruning, proxyShape } from '../../../model/writing';
import { IMAGE_SET_CONTROLLER, INFRA_ENV_VERSION } from '../common';
import { MANAGEMENT_ANNOTATION } from '../hosted-endpoints';
import { assistedServiceRoutes, HOSTED_CLUSTER_TYPE, NODE_POOL_TYPE } from '../management-cluster';

export const hubSchema = z.strictObject({
  /** The proxy that the hub is behind. In a fleet file it is merged over the fleet's. */
  proxy: corporateProxy,
  /**
   * The hub's ingress domain, such as `apps.hub.example.com`.
   * @default the `managementAppsDomain` of the hosted clusters, if they agree on one
   */
  appsDomain: s.domainName.optional(),
  /** The hub's own API endpoint. */
  apiServer: z
    .strictObject({
      /**
       * Its name or address.
       * @default `appsDomain`, with `api.` instead of `apps.`
       */
      host: s.host.optional(),
    })
    .optional(),
  /**
   * The hub's own networks.
   * @default those that OpenShift adds by itself
   */
  network: z
    .strictObject({
      /** The pod network. */
      pods: s.cidrs.max(2).optional(),
      /** The service network. */
      services: s.cidrs.max(2).optional(),
      /** The networks that the hub's nodes are on. */
      machines: s.cidrs.optional(),
      /**
       * The ranges from which hosted API servers get their addresses.
       * @default each hosted cluster's own
       */
      loadBalancers: s.ranges.optional(),
    })
    .optional(),
  /**
   * The hosts of vCenter, of the machines' BMCs, and of the API of a cluster that runs KubeVirt machines for the hub.
   * @default none
   */
  infrastructureHosts: z.array(s.host).optional(),
  ...proxyShape,
  /**
   * The name of the CA's ConfigMap. It has no hash, because OpenShift picks up a changed CA by itself.
   * @default 'proxy-ca'
   */
  trustedCaName: s.objectName.optional(),
});

/** Props of `HubProxy`. */
export interface HubProxyProps extends s.PropsOf<typeof hubSchema> {}

const newProxy = (): Manifest => manifest('config.openshift.io/v1', 'Proxy', 'cluster', undefined, { spec: {} });

export function buildHub(props: z.output<typeof hubSchema>): Manifest {
  const object = newProxy();
  for (const role of ['pods', 'services', 'machines', 'loadBalancers'] as const)
    annotate(object, ANNOTATIONS[role], props.network?.[role]);
  annotate(object, MANAGEMENT_ANNOTATION, props.appsDomain);
  annotate(object, ANNOTATIONS.apiHost, props.apiServer?.host);
  annotate(object, ANNOTATIONS.infrastructureHosts, props.infrastructureHosts);
  // OpenShift does not make its Proxy again.
  if (props.preventPruning ?? true) preventPruning(object);
  return object;
}

/** Whether the hub's list or its findings depend on an object. */
export function concernsHub(object: Manifest): boolean {
  return [HOSTED_CLUSTER_TYPE, NODE_POOL_TYPE].includes(typeOf(object)) || nameOf(object) === IMAGE_SET_CONTROLLER;
}

/** The formats of `export` that OpenShift reads. */
export const PLATFORM_FORMATS = {
  // The installer makes the cluster's Proxy of these keys, so that is what is audited.
  'install-config': {
    needsProxy: true,
    needsPem: true,
    build: newProxy,
    print: (_, { values, pem }) => dumpYaml(withoutNulls({ proxy: values, additionalTrustBundle: pem })),
  },
  'openshift-proxy': { needsProxy: true, build: newProxy, print: (objects) => dumpDocuments(objects.toReversed()) },
  'infra-env': {
    needsProxy: true,
    routes: assistedServiceRoutes,
    build: ({ name, namespace, pullSecret }) =>
      manifest(INFRA_ENV_VERSION, 'InfraEnv', name, namespace, { spec: { pullSecretRef: { name: pullSecret } } }),
    print: dumpDocuments,
  },
} satisfies Record<string, ExportWriter>;
