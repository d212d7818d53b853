/** The partial objects through which Cluster API's controllers get the proxy. */
import * as z from 'zod';
import { identityOf, invalidProp, type Manifest, manifest } from '../../core/documents';
import * as s from '../../core/props/schema';
import { quote, setAt, suggest, uniqueBy } from '../../core/values';
import type { Generated } from '../../model/writing';
import {
  deploymentOf,
  MANAGER,
  OPERATOR_GROUP,
  OPERATOR_KINDS,
  PREFIXES,
  PROVIDER_LABEL,
} from '../cluster-api/management/providers';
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
   * What installed the providers. clusterctl's Deployments are patched, or else the Cluster API operator's provider objects.
   * @default 'clusterctl'
   */
  installedBy: z.enum(['clusterctl', 'operator']).optional(),
  ...workloadProxySchema.omit({ clients: true, expandCidrs: true }).shape,
  /**
   * The proxy that the management cluster is behind.
   * @default none: the patches set nothing, which takes an earlier proxy away
   */
  proxy: workloadProxySchema.shape.proxy.optional(),
  /**
   * The networks of the management cluster.
   * @default none, which does only without a proxy
   */
  network: workloadProxySchema.shape.network.optional(),
});

/** Props of `ManagementProxy`. */
export interface ManagementProxyProps extends s.PropsOf<typeof managementProxySchema> {}

function providerSkeleton(label: string, namespace: string): Manifest {
  const [kind = '', type = ''] = Object.entries(OPERATOR_KINDS).find(([, each]) => label.startsWith(each)) ?? [];
  const spec = { deployment: { containers: [{ name: MANAGER }] } };
  return markAsPartial(manifest(`${OPERATOR_GROUP}/v1alpha2`, kind, label.slice(type.length), namespace, { spec }));
}

export function buildManagement({
  providers,
  installedBy,
  proxy,
  network,
}: z.output<typeof managementProxySchema>): Generated {
  const missing = {
    id: 'required',
    message: 'This is required behind a proxy.',
    fix: "Give the management cluster's services.",
  };
  const built = providers.map((given, index): Generated => {
    const own = typeof given === 'string' ? { name: given } : given;
    const usual = deploymentOf(own.name);
    const { name, namespace = usual?.namespace, deployment = usual?.name } = own;
    if (namespace && installedBy === 'operator')
      return { objects: [providerSkeleton(name, namespace)], diagnostics: [] };
    if (namespace && deployment) {
      const patch = patchSkeleton({ name: deployment, namespace, containers: [MANAGER] });
      if (deployment !== usual?.name) setAt(patch, ['metadata', 'labels', PROVIDER_LABEL], name);
      return { objects: [patch], diagnostics: [] };
    }
    const message = `It is not known where the provider ${quote(name)} is installed.`;
    const keys = installedBy === 'operator' ? 'namespace: ...' : 'namespace: ..., deployment: ...';
    const fix = `${suggest(name, Object.keys(PREFIXES))} For another, write { name: ${name}, ${keys} }.`;
    const unknown = invalidProp(['providers', index], { id: 'unknown-provider', data: { name }, message, fix });
    return { objects: [], diagnostics: [unknown] };
  });
  return {
    objects: uniqueBy(
      built.flatMap(({ objects }) => objects),
      identityOf,
    ),
    diagnostics: [
      ...built.flatMap(({ diagnostics }) => diagnostics),
      ...(proxy && !network ? [invalidProp(['network'], missing)] : []),
    ],
  };
}
