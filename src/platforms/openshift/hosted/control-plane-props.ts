/** The props of a hosted control plane, under upstream's names. They are the fields that people set, and `overrides` has the rest. */
import * as z from 'zod';
import { labelKey, labels, labelValue, taintEffect } from '../../../core/props/labels';
import { duration, reference, size } from '../../../core/props/objects';
import * as s from '../../../core/props/schema';

const objectReference = reference.transform((name) => ({ name }));
const texts = z.array(s.text).min(1);
const auditProfile = z.enum(['Default', 'WriteRequestBodies', 'AllRequestBodies', 'None']);
const capability = z.enum([
  'ImageRegistry',
  'openshift-samples',
  'Insights',
  'baremetal',
  'Console',
  'NodeTuning',
  'Ingress',
]);

const namedCertificate = z.strictObject({
  /** The DNS names of the certificate. They must not include the host of the API server's load balancer. */
  names: texts,
  /** A Secret with `tls.crt` and `tls.key`. */
  servingCertificate: objectReference,
});

const apiServer = z.strictObject({
  audit: z
    .strictObject({
      profile: auditProfile.optional(),
      customRules: z.array(z.strictObject({ group: s.text, profile: auditProfile })).optional(),
    })
    .optional(),
  servingCerts: z.strictObject({ namedCertificates: z.array(namedCertificate) }).optional(),
  /** A ConfigMap with `ca-bundle.crt`. */
  clientCA: objectReference.optional(),
  additionalCORSAllowedOrigins: texts.optional(),
  tlsSecurityProfile: z
    .strictObject({ type: z.enum(['Old', 'Intermediate', 'Modern']) })
    .transform(({ type }) => ({ type, [type.toLowerCase()]: {} }))
    .optional(),
});

const registrySources = z
  .strictObject({
    allowedRegistries: texts.optional(),
    blockedRegistries: texts.optional(),
    insecureRegistries: texts.optional(),
    containerRuntimeSearchRegistries: texts.optional(),
  })
  .superRefine(
    s.refusing((own) => own.allowedRegistries && own.blockedRegistries, {
      id: 'allowed-and-blocked',
      message: 'allowedRegistries and blockedRegistries exclude each other.',
      fix: 'Keep one.',
    }),
  );

const tokenConfig = z.strictObject({
  accessTokenMaxAgeSeconds: z.int().min(0).optional(),
  /** How long a token may stay unused. It must be at least five minutes. */
  accessTokenInactivityTimeout: duration.optional(),
});

const configuration = z.strictObject({
  apiServer: apiServer.optional(),
  /** OAuth settings. Give the providers in the prop `identityProviders`. */
  oauth: z.strictObject({ tokenConfig: tokenConfig.optional() }).optional(),
  /** Image registry settings. A change rolls every pool. */
  image: z
    .strictObject({
      /** A ConfigMap with a key for each registry. */
      additionalTrustedCA: objectReference.optional(),
      registrySources: registrySources.optional(),
    })
    .optional(),
  ingress: z.strictObject({ domain: s.domainName.optional(), appsDomain: s.domainName.optional() }).optional(),
  /** OLM's default catalogs. */
  operatorhub: z
    .strictObject({
      disableAllDefaultSources: z.boolean().optional(),
      sources: z.array(z.strictObject({ name: s.objectName, disabled: z.boolean() })).optional(),
    })
    .optional(),
  scheduler: z
    .strictObject({
      profile: z.enum(['LowNodeUtilization', 'HighNodeUtilization', 'NoScoring']).optional(),
      defaultNodeSelector: s.text.optional(),
    })
    .optional(),
  /** Turns on preview features. This cannot be undone, and the cluster can then never be upgraded. */
  featureGate: z.strictObject({ featureSet: z.enum(['TechPreviewNoUpgrade', 'DevPreviewNoUpgrade']) }).optional(),
});

const toleration = z
  .strictObject({
    key: labelKey.optional(),
    operator: z.enum(['Equal', 'Exists']).optional(),
    value: labelValue.optional(),
    effect: taintEffect.optional(),
    tolerationSeconds: z.int().optional(),
  })
  .superRefine(
    s.refusing(({ key, operator, value }) => (operator === 'Exists' ? value : !key), {
      id: 'bad-toleration',
      message: 'Kubernetes rejects this toleration.',
      fix: 'With the operator Equal, give a key. With Exists, give no value.',
    }),
  );

const capabilities = z
  .strictObject({ enabled: z.array(capability).optional(), disabled: z.array(capability).optional() })
  .superRefine(
    s.refusing(({ enabled = [], disabled = [] }) => enabled.some((each) => disabled.includes(each)), {
      id: 'enabled-and-disabled',
      message: 'A capability is both enabled and disabled.',
      fix: 'Keep one.',
    }),
  )
  .superRefine(
    s.refusing(({ disabled = [] }) => disabled.includes('Ingress') && !disabled.includes('Console'), {
      id: 'console-needs-ingress',
      message: 'Ingress is disabled, but the console needs it.',
      fix: 'Disable Console too.',
    }),
  );

export const controlPlaneShape = {
  /**
   * The volumes of etcd. They cannot be changed later.
   * @default 8Gi each, of the default class
   */
  etcd: z
    .strictObject({
      /** @default the default class */
      storageClass: reference.optional(),
      /** @default '8Gi' */
      size: size.optional(),
    })
    .optional(),
  /**
   * The labels of the management cluster's nodes that run the control plane.
   * @default any node
   */
  nodeSelector: labels.optional(),
  /**
   * Tolerations for the control plane's pods.
   * @default none
   */
  tolerations: z.array(toleration).max(25).optional(),
  /**
   * Optional parts of OpenShift. They cannot be changed later. Before 4.20 only ImageRegistry can be disabled.
   * @default all but baremetal
   */
  capabilities: capabilities.optional(),
  /**
   * Where OLM's catalogs run. It cannot be changed later.
   * @default 'management'
   */
  olmCatalogPlacement: z.enum(['management', 'guest']).optional(),
  /**
   * The usual fields of upstream's `spec.configuration`.
   * @default none
   */
  configuration: configuration.optional(),
};
