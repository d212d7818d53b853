/** The partial objects through which Cluster API's controllers get the proxy. */
import * as z from 'zod';
import { type Diagnostic, identityOf, invalidProp, type Manifest } from '../../core/documents';
import * as s from '../../core/props/schema';
import { quote, setAt, suggest, uniqueBy } from '../../core/values';
import type { Generated } from '../../model/writing';
import { deploymentOf, MANAGER, OPERATOR_KINDS, PREFIXES, PROVIDER_LABEL } from '../cluster-api/management/providers';
import { providerObject } from '../cluster-api/management/providers';
import { markAsPartial, patchSkeleton } from './patch';
import { workloadProxySchema } from './props';

const provider = s.matching(
  (name) => name === 'cluster-api' || Object.values(OPERATOR_KINDS).some((type) => type && name.startsWith(type)),
  "a provider's label",
  'Write it as cluster-api, control-plane-kubeadm or infrastructure-vsphere.',
);

export const managementProxySchema = z.strictObject({
  /** The providers, as their label `cluster.x-k8s.io/provider` names them: `cluster-api`, `infrastructure-vsphere`. */
  providers: z
    .array(
      z.union([
        provider,
        z.strictObject({
          /** Its label. */
          name: provider,
          /**
           * The namespace of its Deployment, and of the operator's object.
           * @default the one that clusterctl installs it into
           */
          namespace: s.label.optional(),
          /**
           * With clusterctl, the name of its Deployment.
           * @default the one in its release
           */
          deployment: s.objectName.optional(),
        }),
      ]),
    )
    .min(1),
  /**
   * What installed the providers. With `clusterctl` their Deployments are patched, and with `operator` the Cluster API
   * operator's provider objects.
   * @default 'clusterctl'
   */
  installedBy: z.enum(['clusterctl', 'operator']).optional(),
  ...workloadProxySchema.omit({ clients: true, expandCidrs: true }).shape,
  /**
   * The proxy that the management cluster is behind.
   * @default none: the patches set nothing, so applying them removes an earlier proxy
   */
  proxy: workloadProxySchema.shape.proxy.optional(),
  /**
   * The networks of the management cluster.
   * @default none, which is allowed only without a proxy
   */
  network: workloadProxySchema.shape.network.optional(),
});

/** Props of `ManagementProxy`. */
export interface ManagementProxyProps extends s.PropsOf<typeof managementProxySchema> {}

export function buildManagement(props: z.output<typeof managementProxySchema>): Generated {
  const byOperator = props.installedBy === 'operator';
  const diagnostics: Diagnostic[] = [];
  const objects = props.providers.flatMap((given, index): Manifest[] => {
    const own = typeof given === 'string' ? { name: given } : given;
    const usual = deploymentOf(own.name);
    const { name, namespace = usual?.namespace, deployment = usual?.name } = own;
    if (namespace && byOperator) return [markAsPartial(providerObject(name, namespace))];
    if (namespace && deployment) {
      const patch = patchSkeleton({ name: deployment, namespace, containers: [MANAGER] });
      if (deployment !== usual?.name) setAt(patch, ['metadata', 'labels', PROVIDER_LABEL], name);
      return [patch];
    }
    const message = `It is not known where the provider ${quote(name)} is installed.`;
    const keys = byOperator ? 'namespace: ...' : 'namespace: ..., deployment: ...';
    const fix = `${suggest(name, Object.keys(PREFIXES))} For another, write { name: ${name}, ${keys} }.`;
    diagnostics.push(invalidProp(['providers', index], { id: 'unknown-provider', data: { name }, message, fix }));
    return [];
  });
  const [message, fix] = ['This is required behind a proxy.', "Give the management cluster's services."];
  if (props.proxy && !props.network) diagnostics.push(invalidProp(['network'], { id: 'required', message, fix }));
  return { objects: uniqueBy(objects, identityOf), diagnostics };
}
