/** Upstream's block for a cloud, written with its own keys or as the types that `cdk8s import` makes. */
import * as z from 'zod';
import { isMap, isPlain, type Json, words } from '../../../core/values';

/** The keys in which `cdk8s import` writes an acronym as a word: `ingressARN` becomes `ingressArn`. */
const KEYS_WITH_ACRONYMS = `
  accountID cisInstanceCRN clientID controlPlaneARN controlPlaneOperatorARN defaultWorkerSecurityGroupID diskMSIClientID
  encryptionSetID fileMSIClientID gatewayIP imageID imageRegistryARN imageRegistryMSIClientID ingressARN ingressFloatingIP
  ipv6RAMode kubeCloudControllerARN localZoneID natSubnetID networkARN networkMTU nodePoolManagementARN projectID resourceID
  securityGroupID serviceInstanceID sharedVPC storageARN storageAccountURI subnetID subscriptionID tenantID
  terminationHandlerQueueURL vnetID`;

const UPSTREAM_KEYS = new Map(words(KEYS_WITH_ACRONYMS).map((key) => [key.toLowerCase(), key]));

function inUpstreamSpelling(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inUpstreamSpelling);
  // An imported number-or-string is an instance with only this field. Any other instance is left to cdk8s.
  if (!isPlain(value)) return isMap(value) && Object.keys(value).join() === 'value' ? value.value : value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [UPSTREAM_KEYS.get(key.toLowerCase()) ?? key, inUpstreamSpelling(item)]),
  );
}

/** Its values are `any` and not `unknown`, as TypeScript assigns an interface to no other kind of map. */
export const cloudBlock = z.record(z.string(), z.any()).transform((block) => inUpstreamSpelling(block) as Json);
