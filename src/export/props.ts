import * as z from 'zod';
import { corporateProxy } from '../core/props/corporate-proxy';
import * as s from '../core/props/schema';
import { CLIENT_IDS } from '../model/clients';
import { sharedShape } from '../model/writing';
import { EXPORT_FORMATS } from './format-names';

export const exportSchema = z.strictObject({
  /** The output format. */
  format: z.enum(EXPORT_FORMATS),
  /** The proxy. Its own entries are added to `noProxy`. */
  proxy: corporateProxy,
  /** The entries that bypass the proxy, usually a construct's `noProxy.toString()`. */
  noProxy: s.entries,
  /**
   * For `shell`, `dotenv`, `systemd`, `docker` and `helm-values`: the clients that will read `NO_PROXY`.
   * @default Go for `systemd`; otherwise every current client that reads the variables
   */
  clients: z.array(z.enum(CLIENT_IDS)).min(1).optional(),
  /**
   * The subnet of a Docker bridge that pods or containers live on. For a client that cannot match CIDRs, its first
   * 1,024 addresses are listed one by one. A variable cannot hold many more.
   * @default none
   */
  dockerBridge: s.cidr.optional(),
  /**
   * For `infra-env`: the InfraEnv's name.
   * @default 'hosts'
   */
  name: s.objectName.optional(),
  /**
   * For `infra-env`: the namespace of the Agents.
   * @default none
   */
  namespace: s.label.optional(),
  /**
   * For `infra-env`: the name of the pull secret in that namespace.
   * @default '<name>-pull-secret'
   */
  pullSecret: s.objectName.optional(),
  /**
   * For `infra-env`: the hub's ingress domain, under which hosts reach the assisted service.
   * @default unknown, which causes a warning
   */
  managementAppsDomain: s.domainName.optional(),
  acknowledge: sharedShape.acknowledge,
});

/** Props of `exportProxy`. */
export interface ExportProxyProps extends s.PropsOf<typeof exportSchema> {}
