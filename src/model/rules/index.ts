/** The general rules. Platforms import those that they extend from here. */
import type { Rule, RuleDescription } from '..';
import { invalidAnnotation } from './annotations';
import { CERTIFICATE_RULES } from './certificates';
import { clientDialect, hostBits, invalidEntry } from './lists';
import { NETWORK_RULES } from './networks';
import { ROUTE_RULES } from './routes';
import { LOGIN_RULES, rejectedByPlatform, URL_RULES } from './urls';

export * from './annotations';
export * from './certificates';
export * from './networks';
export * from './routes';
export * from './urls';

/** These run on everything, and see only what a topology declares. A platform's own rules are in its folder. */
export const GENERAL_RULES: readonly Rule[] = [
  ...ROUTE_RULES,
  rejectedByPlatform,
  invalidEntry,
  hostBits,
  ...URL_RULES,
  ...LOGIN_RULES,
  ...NETWORK_RULES,
  ...CERTIFICATE_RULES,
  clientDialect,
  invalidAnnotation,
];

/** What a reader reports as it parses. */
export const READER_RULES: readonly RuleDescription[] = [
  {
    id: 'file-syntax',
    summary:
      'A syntax mistake makes a tool drop a proxy setting: an unescaped comma in helm --set, a stray space or export, or a wrong key.',
    remedy: 'Write it as the finding says.',
  },
  {
    id: 'failing-call',
    summary: "A running cluster's condition, or a log in its dump, shows a call that fails because of the proxy.",
    remedy: 'Follow the fix in the finding. To see which pods logged the error, run explain --log on the same folder.',
  },
  {
    id: 'repeated-key',
    summary: 'A map has a key twice. Kubernetes and Helm take the last one, so a proxy setting in the first is lost.',
    remedy: 'Merge the two values under one key.',
  },
];

/** What only the generator reports, as it is about props and leaves no trace in the manifests. */
export const GENERATOR_RULES: readonly RuleDescription[] = [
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
    id: 'old-setting',
    summary:
      'A proxy, a login, an entry or a CA is no longer declared, but is still in a place that the generator cannot rewrite, such as in a script.',
    remedy: 'Change it there, or declare it again.',
  },
  {
    id: 'removed-key',
    summary: 'A fleet file has a key that no longer has an effect. The finding says what changes without it.',
    remedy: 'Run diff against your last output, and then delete the key.',
  },
  {
    id: 'inherited-proxy',
    summary:
      "In a fleet file, a cluster or the hub names a proxy of its own, and still inherits the other proxy's httpsProxy or login.",
    remedy: 'Give it its own httpsProxy and credentials, or make it a site, which inherits neither.',
  },
  {
    id: 'shared-secret',
    summary: 'Two vSphere clusters of one namespace take their vCenter login from one Secret, which only one can own.',
    remedy: 'Give each cluster a Secret of its own.',
  },
  {
    id: 'example-value',
    summary: 'You have entered real values in a project from init, but another value is still marked EXAMPLE.',
    remedy: 'Replace the value. If it is right as it is, delete its EXAMPLE comment.',
  },
  {
    id: 'unseen-env-from',
    summary:
      'A container takes variables from a ConfigMap or a Secret that is not in the input, and the generated proxy variables would override them.',
    remedy: 'Include that object. If it sets no proxy, CA or Java variable, acknowledge the finding.',
  },
  {
    id: 'private-content',
    summary: "A cluster's output has content that import kept out of Git, so synth adds its file to .gitignore.",
    remedy: 'Apply the file without committing it. If it is harmless or gets encrypted, acknowledge the finding.',
  },
  {
    id: 'left-alone',
    summary: 'The generator left a setting unchanged, because it could not write it safely.',
    remedy: 'Give it the object or prop that the finding names, or make the change yourself.',
  },
  {
    id: 'client-limit',
    summary: 'An HTTP client of a workload cannot read an entry of NO_PROXY in any form, or cannot be given the CA.',
    remedy:
      'Connect by name, set expandCidrs, use the trust mode replace, or list only the clients that you run in clients.',
  },
];
