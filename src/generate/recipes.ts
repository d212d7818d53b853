/** The recipe of each construct. The fleet file, `inject` and `export` use the same ones. */
import type * as z from 'zod';
import * as s from '../core/props/schema';
import { type Diagnostic, formatRef, type Manifest, untilAcknowledged } from '../core/documents';
import { corporateProxy } from '../core/props/corporate-proxy';
import { isMap, type Json, memoize, withoutNulls } from '../core/values';
import type { Route } from '../model';
import { type CommonProps, type Named, validateCommonProps, withOverrides, WRITTEN_PASSWORD } from '../model/writing';
import {
  addSkipAnnotation,
  buildHub,
  buildImageSetControllerTrust,
  buildManagement,
  buildPolicy,
  CLUSTER_KINDS,
  type ClusterKindName,
  clusterProxySchema,
  configureWorkloads,
  hubSchema,
  imageSetControllerSchema,
  managementProxySchema,
  patchSkeleton,
  planWorkloads,
  podPolicySchema,
  type PolicyContext,
  unconfigureWorkloads,
  withoutSkipped,
  workload,
  workloadPatchSchema,
  type WorkloadPlan,
} from '../platforms/generators';
import { configureClusters, configureNewCluster, unconfigureClusters } from './clusters';
import { generate, type GenerateContext, type Recipe, type Result } from './pipeline';

/** One construct may serve many objects, so each message says which it is about. The password is the same for all. */
function named(diagnostic: Diagnostic): Diagnostic {
  const { object, message, rule, joins } = diagnostic;
  if (!object?.name) return diagnostic;
  const about = <T extends Pick<Diagnostic, 'data'>>(each: T): T =>
    rule === WRITTEN_PASSWORD.rule ? each : { ...each, data: { ...each.data, object: formatRef(object) } };
  return { ...about(diagnostic), joins: joins?.map(about), message: `${formatRef(object)}: ${message}` };
}

const clusterRecipe = memoize((name: ClusterKindName): Recipe<Named<CommonProps>> => {
  const kind = CLUSTER_KINDS[name];
  return {
    kind: name,
    schema: kind.schema as z.ZodType<Named<CommonProps>>,
    fallbackProps: { ...kind.fallbackProps, name: 'cluster', namespace: 'clusters' },
    poolKind: kind.poolKind,
    build(props) {
      const { objects, diagnostics } = kind.build(props);
      const own = objects.map((object, index) => withOverrides(object, index === 0 ? props.overrides : undefined));
      return { objects: own, diagnostics: [...validateCommonProps(kind, own[0] ?? {}, props), ...diagnostics] };
    },
    configure: (props, objects) => configureNewCluster(kind, props, objects),
    // Host bits are mostly a typing mistake, which a new cluster would keep for good.
    present: (each) => (each.rule === 'host-bits' && each.prop?.[0] === 'network' ? untilAcknowledged(each) : each),
  };
});

/** `defaults` come from the construct's place in its tree. */
export function generateCluster(
  kind: ClusterKindName,
  input: unknown,
  defaults: { name?: string; namespace?: string } = {},
  context?: GenerateContext,
): Result {
  const given = isMap(input) ? input : {};
  const namespace = given.namespace ?? defaults.namespace ?? CLUSTER_KINDS[kind].defaultNamespace;
  return generate(clusterRecipe(kind), { ...given, name: given.name ?? defaults.name ?? '', namespace }, [], context);
}

export const CLUSTER_PROXY: Recipe<z.output<typeof clusterProxySchema>> = {
  kind: 'ClusterProxy',
  schema: clusterProxySchema,
  configure: configureClusters,
  present: named,
};

export const OWN_CLUSTER = 'ClusterProxy';

export const ownClusterSchema = clusterProxySchema.extend({
  proxy: corporateProxy.optional(),
  /** The name of its output file, and the value for `--cluster`. */
  name: s.label,
  /**
   * Distinguishes it from another cluster with the same name.
   * @default that of its manifests
   */
  namespace: s.label.optional(),
});

/** A fleet file's `ClusterProxy`, where a cluster that has a proxy already is taken to be running. */
export const FLEET_CLUSTER_PROXY: Recipe<z.output<typeof ownClusterSchema>> = {
  kind: OWN_CLUSTER,
  schema: ownClusterSchema,
  configure({ proxy, ...props }, objects, context) {
    // Manifests that could not be read have their own diagnostic.
    if (!proxy || objects.length === 0) return unconfigureClusters(props, objects);
    return { ...configureClusters({ ...props, proxy }, objects, context), judgesRunningAsCheck: true };
  },
  // What is as it was in the manifests is shown there.
  present: (diagnostic, place) => (place ? { ...diagnostic, place, prop: ['manifests', ...place.path] } : diagnostic),
};

export const HUB_PROXY: Recipe<z.output<typeof hubSchema>> = {
  kind: 'HubProxy',
  schema: hubSchema,
  build: (props) => ({ objects: [buildHub(props)], diagnostics: [] }),
  configure: configureClusters,
};

function presentForWorkloads(diagnostic: Diagnostic): Diagnostic | [] {
  const { rule, severity, place, prop: [outer, inner] = [] } = diagnostic;
  // What the named clients cannot do has been said already, once and not for each container.
  if (rule === 'client-dialect' && severity !== 'error') return [];
  const isOfAll = !place || outer === 'trust' || (outer === 'proxy' && inner !== 'noProxy');
  return isOfAll ? diagnostic : named(diagnostic);
}

export function generateWorkloads(objects: readonly Manifest[], plan: WorkloadPlan, context?: GenerateContext): Result {
  const configure: Recipe<unknown>['configure'] = (_, own, { shared }) => ({
    ...configureWorkloads(own, plan, shared),
    platforms: [workload],
    select: withoutSkipped,
  });
  return generate({ kind: 'WorkloadProxy', configure, present: presentForWorkloads }, plan.props, objects, context);
}

/** For the workloads of a cluster without a proxy. */
export const NO_WORKLOAD_PROXY: Recipe<Json> = {
  kind: 'WorkloadProxy',
  configure: (_, objects) => ({ ...unconfigureWorkloads(objects), platforms: [] }),
  present: named,
};

/** `namespace` is the chart's. */
export function workloadPatchRecipe(namespace: string | undefined): Recipe<z.output<typeof workloadPatchSchema>> {
  return {
    kind: 'WorkloadProxyPatch',
    schema: workloadPatchSchema,
    build: ({ target }) => ({
      objects: [patchSkeleton({ ...target, namespace: target.namespace ?? namespace })],
      diagnostics: [],
    }),
    configure(props, objects) {
      const step = configureWorkloads(objects, planWorkloads(props));
      objects.forEach(addSkipAnnotation);
      return { ...step, platforms: [workload] };
    },
    present: presentForWorkloads,
  };
}

export function podPolicyRecipe(context: PolicyContext): Recipe<z.output<typeof podPolicySchema>> {
  return {
    kind: 'PodProxyPolicy',
    schema: podPolicySchema,
    build: (props) => buildPolicy(props, context),
    configure: () => ({ diagnostics: [], platforms: [workload] }),
    present: presentForWorkloads,
  };
}

/** `managed` is what the controllers dial in their clusters. */
export function managementRecipe(managed: readonly Route[]): Recipe<z.output<typeof managementProxySchema>> {
  return {
    kind: 'ManagementProxy',
    schema: managementProxySchema,
    build: buildManagement,
    configure({ proxy, network, ...props }, objects) {
      const plan = proxy && network && planWorkloads({ ...props, proxy, network, clients: ['go'] });
      const step = plan ? configureWorkloads(objects, { ...plan, managed: () => managed }) : { diagnostics: [] };
      objects.forEach(addSkipAnnotation);
      return { ...step, platforms: [workload], request: plan?.request, routes: plan && [...plan.routes, ...managed] };
    },
    present: presentForWorkloads,
  };
}

export const IMAGE_SET_CONTROLLER_TRUST: Recipe<z.output<typeof imageSetControllerSchema>> = {
  kind: 'ImageSetControllerTrust',
  schema: imageSetControllerSchema,
  build(props) {
    const { objects, diagnostics } = buildImageSetControllerTrust(props);
    return { objects: objects.map(withoutNulls), diagnostics };
  },
  configure(_, objects) {
    objects.filter(({ kind }) => kind === 'Deployment').forEach(addSkipAnnotation);
    return { diagnostics: [], platforms: [workload] };
  },
  present: (diagnostic) => (diagnostic.place ? { ...diagnostic, prop: ['proxy', 'trustedCa'] } : diagnostic),
};
