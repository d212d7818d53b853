/** From a hub's props, and the objects beside it, to its Proxy and its CA. */
import type { CheckOptions } from '../audit/analyze';
import { withObject, createInventory, distinct, type Manifest, refOf } from '../core/documents';
import { parseProps } from '../core/props/parse-props';
import { validateCaBundles, requestFor } from '../model/writing';
import { buildHub, hubSchema } from '../platforms/generators';
import { explainedListOf, refuseUnsafe } from './audit';
import { auditBlocks, configureBlocks } from './blocks';
import type { GeneratedCluster } from './cluster';

/** The Proxy comes first among the objects. */
export function generateHub(
  input: unknown,
  neighbours: readonly Manifest[],
  options?: CheckOptions,
): Omit<GeneratedCluster, 'recheck'> {
  const { props, faults } = parseProps(hubSchema, input);
  if (!props)
    return {
      objects: [],
      diagnostics: withObject({ kind: 'HubProxy', name: '' }, faults),
      noProxy: explainedListOf(undefined, undefined),
    };
  const object = buildHub(props);
  const request = requestFor(props.proxy, props);
  const steps = configureBlocks(createInventory([object, ...neighbours]), props, request, []);
  const objects = [object, ...steps.flatMap((step) => step.objects)];
  const own = [
    ...withObject(refOf(object), validateCaBundles(props.proxy.trustedCa, props.additionalTrustedCa)),
    ...steps.flatMap((step) => step.diagnostics),
  ];
  const [analysis] = auditBlocks([...objects, ...neighbours], props, request, own, options);
  return {
    objects,
    analysis,
    diagnostics: distinct(refuseUnsafe([...own, ...(analysis?.diagnostics ?? [])]), 'prop'),
    noProxy: explainedListOf(analysis?.topologies[0], request),
  };
}
