import * as z from 'zod';
import { caBundle, corporateProxy, corporateProxyShape } from '../../core/props/corporate-proxy';
import * as s from '../../core/props/schema';
import { CLIENT_IDS } from '../../model/clients';
import { apiHostShape, networkShape, sharedShape } from '../../model/writing';

const mountPath = {
  /**
   * The folder in which the CA is mounted.
   * @default '/etc/proxy-ca'; for `openshift`, '/etc/pki/ca-trust/extracted/pem'
   */
  mountPath: s.absolutePath.optional(),
};

export const replacingTrust = z.strictObject({
  /** Points every client, Java too, at one complete bundle instead of the image's roots. */
  mode: z.literal('replace'),
  /**
   * The public roots, which are joined with the proxy's CA.
   * @default none: `proxy.trustedCa` must then include the public roots, unless you acknowledge `hidden-public-roots`
   */
  publicRoots: caBundle.optional(),
  ...mountPath,
});

export const addingTrust = z.strictObject({
  /** Adds the proxy's CA to the image's own roots. Python's requests and Java have no way to do that. */
  mode: z.literal('add'),
  ...mountPath,
});

export const injectedTrust = z.strictObject({
  /** Mounts the bundle that OpenShift injects: the public roots and the cluster-wide Proxy's `trustedCA`. */
  mode: z.literal('openshift'),
  ...mountPath,
});

export const workloadShape = {
  /**
   * The clients that the containers run. `NO_PROXY` is written so that they can read it. If one cannot read an entry or
   * use the CA, you get a warning.
   * @default every current client that reads the variables, and Java where a container shows it
   */
  clients: z.array(z.enum(CLIENT_IDS)).min(1).optional(),
  /**
   * Also writes CIDRs out as addresses, for clients that cannot match CIDRs. List the CIDRs, or set `true` for all that
   * are small enough. The limits are 1,024 addresses per CIDR and 4,096 in all.
   * @default false
   */
  expandCidrs: z.union([z.boolean(), s.ranges]).optional(),
  /**
   * How the containers come to trust the proxy's CA.
   * @default { mode: 'add' }
   */
  trust: z.discriminatedUnion('mode', [addingTrust, replacingTrust, injectedTrust]).optional(),
  ...sharedShape,
};

export const workloadProxySchema = z.strictObject({
  /** The proxy that the pods are behind. */
  proxy: corporateProxy,
  /**
   * The login for pods, instead of the proxy's own. Pods can read it from a Secret even if the cluster's nodes cannot.
   * @default the proxy's
   */
  credentials: corporateProxyShape.credentials.optional(),
  /** The networks of the cluster that the pods run in. */
  network: z.strictObject({
    ...networkShape,
    /**
     * The pod network.
     * @default not listed
     */
    pods: s.cidrs.optional(),
    /** The service network, primary family first. Pods reach the API server at its first address. */
    services: s.cidrs.max(2),
    /**
     * The networks that the nodes are on.
     * @default not listed
     */
    machines: s.cidrs.optional(),
  }),
  /**
   * The API server's external host, for pods that connect to it.
   * @default not listed
   */
  apiServer: z.strictObject(apiHostShape).optional(),
  ...workloadShape,
});

/** Props of `WorkloadProxy`. */
export interface WorkloadProxyProps extends s.PropsOf<typeof workloadProxySchema> {}

export type WorkloadProps = z.output<typeof workloadProxySchema>;

export const podPolicySchema = z.strictObject({
  ...workloadProxySchema.shape,
  /**
   * Kubernetes' own MutatingAdmissionPolicy, or a MutatingPolicy for Kyverno 1.17 and later.
   * @default 'admission-policy'
   */
  format: z.enum(['admission-policy', 'kyverno-policy']).optional(),
  /**
   * Such as `1.34`. It decides the API version of a MutatingAdmissionPolicy.
   * @default the cluster's
   */
  kubernetesVersion: s
    .matching((text) => /^v?1\.\d+([.+-].*)?$/.test(text), 'a Kubernetes version', 'Write it as 1.34.')
    .optional(),
  /**
   * The policy's name, which is also the prefix of its ConfigMaps' names.
   * @default 'cdk8s-noproxy'
   */
  name: s.label.optional(),
  /**
   * Namespaces that you label to opt in, but whose Namespace object is not in the app. Each gets the policy's
   * ConfigMaps.
   * @default none
   */
  namespaces: z.array(s.label).optional(),
});

/** Props of `PodProxyPolicy`. */
export interface PodProxyPolicyProps extends s.PropsOf<typeof podPolicySchema> {}

export type PolicyProps = z.output<typeof podPolicySchema>;

export const workloadPatchSchema = z.strictObject({
  ...workloadProxySchema.shape,
  /** The workload, which someone else owns. */
  target: z.strictObject({
    /** @default 'Deployment' */
    kind: z.enum(['Deployment', 'StatefulSet', 'DaemonSet', 'CronJob']).optional(),
    name: s.objectName,
    /** @default the chart's */
    namespace: s.label.optional(),
    /** The names of the containers to configure. One that does not exist would be added, without an image. */
    containers: z.array(s.label).min(1),
    /**
     * The names of the init containers to configure.
     * @default none
     */
    initContainers: z.array(s.label).min(1).optional(),
  }),
});

/** Props of `WorkloadProxyPatch`. */
export interface WorkloadProxyPatchProps extends s.PropsOf<typeof workloadPatchSchema> {}

export const imageSetControllerShape = {
  /**
   * `mount` patches the Deployment to mount `trusted-ca-bundle`. `caCerts` writes the controller's own setting instead.
   * @default 'mount'
   */
  method: z.enum(['mount', 'caCerts']).optional(),
  /**
   * The multicluster engine's target namespace.
   * @default 'multicluster-engine'
   */
  namespace: s.label.optional(),
  /**
   * Also writes the ConfigMap to mount. `inject` writes an empty `trusted-ca-bundle`, which OpenShift fills. `bundle`
   * writes a separate ConfigMap from `proxy.trustedCa`, which must then hold the public roots too.
   * @default none
   */
  configMap: z.enum(['inject', 'bundle']).optional(),
  metadata: sharedShape.metadata,
  acknowledge: sharedShape.acknowledge,
};

export const imageSetControllerSchema = z.strictObject({
  /** The proxy whose CA the controller has to trust. */
  proxy: corporateProxy,
  ...imageSetControllerShape,
});

/** Props of `ImageSetControllerTrust`. */
export interface ImageSetControllerTrustProps extends s.PropsOf<typeof imageSetControllerSchema> {}
