/** The keys of a fleet file. A cluster's are its construct's props; only what a file cannot hold is said differently. */
import * as z from 'zod';
import {
  corporateProxyShape,
  passwordCredentials,
  placeholderCredentials,
  revisionShape,
  secretCredentials,
} from '../core/props/corporate-proxy';
import * as s from '../core/props/schema';
import { OWN_CLUSTER } from '../generate/recipes';
import {
  addingTrust,
  CLUSTER_KIND_NAMES,
  imageSetControllerShape,
  injectedTrust,
  managementProxySchema,
  replacingTrust,
  workloadShape,
} from '../platforms/generators';

export const FLEET_VERSION = 1;

export const pathsSchema = z.union([s.text, z.array(s.text).min(1)]);

export const fleetProxySchema = z.strictObject({
  ...corporateProxyShape,
  /**
   * The CA of a proxy that re-signs TLS: one path or a list, relative to this file, or `{ existing: name }` for an
   * object that you keep yourself. In a cluster, `false` drops the fleet's.
   * @default the proxy passes TLS through
   */
  trustedCa: z.union([...pathsSchema.options, z.strictObject({ existing: s.objectName }), z.literal(false)]).optional(),
  /**
   * The proxy's login. In a cluster, `false` drops the fleet's.
   * @default none
   */
  credentials: z
    .union([
      z.strictObject({
        ...passwordCredentials.pick({ username: true, revision: true }).shape,
        /** The environment variable that holds the password. The password is written into the output, so you must acknowledge `exposed-credentials`. */
        passwordEnv: z.string().min(1),
      }),
      z.strictObject({
        /** The environment variable that holds everything before the `@` of the URL, such as an API key and a colon. */
        loginEnv: z.string().min(1),
        ...revisionShape,
      }),
      secretCredentials,
      placeholderCredentials,
      z.literal(false),
    ])
    .optional(),
});

const fleetWorkloadsSchema = z.strictObject({
  ...workloadShape,
  /**
   * A separate login for pods. Pods can read it from a Secret even where the platform cannot.
   * @default the proxy's
   */
  credentials: fleetProxySchema.shape.credentials,
  /**
   * How the containers come to trust the proxy's CA.
   * @default { mode: 'add' }
   */
  trust: z
    .discriminatedUnion('mode', [
      addingTrust,
      z.strictObject({
        ...replacingTrust.shape,
        /** The files with the public roots, relative to this file. They are joined with the proxy's CA. */
        publicRoots: pathsSchema.optional(),
      }),
      injectedTrust,
    ])
    .optional(),
});

export const fleetManagementSchema = z.strictObject({
  /** The fleet's cluster that runs the controllers, by its name or as `namespace/name`. They get the same settings that `inject` gives that cluster's pods. */
  cluster: s.text,
  ...managementProxySchema.pick({ providers: true, installedBy: true, additionalNoProxy: true, acknowledge: true })
    .shape,
});

export const fleetShape = {
  /** The version of this format. */
  version: z.literal(FLEET_VERSION),
  /**
   * Also writes the patch that makes the multicluster engine's image set controller trust the proxy.
   * @default false
   */
  imageSetControllerTrust: z.union([z.boolean(), z.strictObject(imageSetControllerShape)]).optional(),
  /**
   * How `inject` configures workloads.
   * @default as `WorkloadProxy` does
   */
  workloads: fleetWorkloadsSchema.optional(),
  /**
   * Also writes the patches that put Cluster API's controllers behind the proxy, as `ManagementProxy` does.
   * @default none
   */
  management: fleetManagementSchema.optional(),
};

export const FLEET_KINDS = [...CLUSTER_KIND_NAMES, OWN_CLUSTER] as const;
export type FleetKind = (typeof FLEET_KINDS)[number];

const defaults = z.strictObject(Object.fromEntries(FLEET_KINDS.map((kind) => [kind, s.anyMap.optional()]))).optional();

const siteSchema = z.strictObject({
  proxy: z.union([s.anyMap, z.literal(false)]).optional(),
  defaults,
  workloads: fleetShape.workloads,
});

/** The outline only: proxies and clusters are checked once they have been merged with their defaults. */
export const fleetOutlineSchema = z.strictObject({
  ...fleetShape,
  proxy: s.anyMap.optional(),
  hub: s.anyMap.optional(),
  defaults,
  sites: z.record(z.string(), siteSchema).optional(),
  clusters: z.array(z.unknown()),
});
