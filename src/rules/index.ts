import type { Rule, RuleDescription } from '../model';
import { addressFamily } from './address-family';
import { apiPort } from './api-port';
import { apiPortHook } from './api-port-hook';
import { apiTunnel } from './api-tunnel';
import { autoscaledReplicas } from './autoscaled-replicas';
import { bootstrapFiles } from './bootstrap-files';
import { caContent } from './ca-content';
import { caExpiry } from './ca-expiry';
import { caKey } from './ca-key';
import { caName } from './ca-name';
import { clientDialect } from './client-dialect';
import { dropInSyntax } from './drop-in-syntax';
import { encodedCredentials } from './encoded-credentials';
import { exportedProxy } from './exported-proxy';
import { exposedCredentials } from './exposed-credentials';
import { hiddenPublicRoots } from './hidden-public-roots';
import { hostBits } from './host-bits';
import { incompleteProxy } from './incomplete-proxy';
import { invalidAnnotation } from './invalid-annotation';
import { invalidEntry } from './invalid-entry';
import { invalidProxyUrl } from './invalid-proxy-url';
import { javaProperties } from './java-properties';
import { missingCloudField } from './missing-cloud-field';
import { missingDestination } from './missing-destination';
import { missingProxy } from './missing-proxy';
import { missingRestart } from './missing-restart';
import { networkOverlap } from './network-overlap';
import { networkSize } from './network-size';
import { poolArchitecture } from './pool-architecture';
import { proxyScheme } from './proxy-scheme';
import { readableLogin } from './readable-login';
import { refusedPublishing } from './refused-publishing';
import { rejectedByPlatform } from './rejected-by-platform';
import { reservedNetwork } from './reserved-network';
import { subscriptionOverride } from './subscription-override';
import { unknownDestination } from './unknown-destination';
import { unproxiedPool } from './unproxied-pool';
import { unusedCa } from './unused-ca';
import { unverifiedVcenter } from './unverified-vcenter';
import { variableName } from './variable-name';
import { variableShape } from './variable-shape';

export const RULES: readonly Rule[] = [
  missingDestination,
  unknownDestination,
  rejectedByPlatform,
  apiTunnel,
  apiPortHook,
  apiPort,
  refusedPublishing,
  poolArchitecture,
  missingCloudField,
  autoscaledReplicas,
  invalidEntry,
  hostBits,
  invalidProxyUrl,
  proxyScheme,
  incompleteProxy,
  missingProxy,
  exposedCredentials,
  readableLogin,
  unverifiedVcenter,
  encodedCredentials,
  networkOverlap,
  networkSize,
  reservedNetwork,
  addressFamily,
  caKey,
  caContent,
  caExpiry,
  caName,
  unusedCa,
  hiddenPublicRoots,
  dropInSyntax,
  missingRestart,
  exportedProxy,
  unproxiedPool,
  bootstrapFiles,
  variableShape,
  variableName,
  clientDialect,
  javaProperties,
  subscriptionOverride,
  invalidAnnotation,
];

/** What only the generator reports, as it is about props and leaves no trace in the manifests. */
const NOTICES: readonly RuleDescription[] = [
  {
    id: 'invalid-prop',
    summary: 'A prop or a key of the fleet file is missing, unknown or wrong. This cannot be acknowledged.',
    remedy: 'Follow the fix in the finding.',
  },
  {
    id: 'unknown-field',
    summary: 'overrides has a key that the object cannot have, such as fips at the top level.',
    remedy: 'Put it under spec, or correct its spelling. If your CRD is newer and has it, acknowledge the finding.',
  },
  {
    id: 'left-alone',
    summary: 'The generator did not write something, as it could not do so safely.',
    remedy: 'Give it the object or prop that the finding names, or make the change yourself.',
  },
  {
    id: 'client-limit',
    summary: 'No spelling of the list, or no way of adding a CA, reaches one of the clients of a workload.',
    remedy: 'Dial by name, write small CIDRs out, replace the roots, or name only the clients that you run.',
  },
];

export const RULE_DESCRIPTIONS: readonly RuleDescription[] = [...RULES, ...NOTICES];
