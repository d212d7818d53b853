/**
 * Each node forwards its pods' API traffic, either direct or through a tunnel in the proxy. The operator chooses by
 * looking at the user's raw list (hypershift-operator/controllers/nodepool/apiserver-haproxy).
 */
import { annotation, type Manifest } from '../../../core/documents';
import { parseIp, splitProxyUrl } from '../../../core/network';
import { hasPlaceholder, type Message, replacePlaceholders } from '../../../core/values';
import type { ProxySetting } from '../../../model';
import { go } from '../../../model/clients/go';
import { commaSeparated } from '../../../model/clients/model';
import type { ForwarderRule } from './versions';

export const API_VIA_ANNOTATION = 'cdk8s-noproxy/api-via';

export function wantedVia(cluster: Manifest): string | undefined {
  return annotation(cluster, API_VIA_ANNOTATION)?.value;
}

export interface ForwarderInputs {
  /** As written. Absent when it is not known yet. */
  readonly apiHost?: string;
  readonly apiPort?: number;
  readonly advertiseAddress: string;
  readonly advertisePort: number;
  /** The first of each list, as written. */
  readonly serviceCidr: string;
  readonly podCidr: string;
}

/** What one version of the operator makes of the list. */
export interface ForwarderVerdict {
  readonly rule: ForwarderRule;
  readonly via: 'direct' | 'proxy' | 'unknown';
  /** The entry that makes it direct. */
  readonly trigger?: string;
}

/** The entry that makes the forwarder go direct. Without one, it tunnels. */
export function directTrigger(rule: ForwarderRule, noProxy: string, inputs: ForwarderInputs): string | undefined {
  const { apiHost, apiPort, advertiseAddress, advertisePort, serviceCidr, podCidr } = inputs;
  const entries = commaSeparated(noProxy);
  if (rule === 'substring') {
    const texts = [apiHost, advertiseAddress, 'kubernetes', serviceCidr, podCidr];
    return entries.find((entry) => texts.some((text) => text && entry.includes(text)));
  }
  const literal = entries.find((entry) => entry.includes('kubernetes') || entry === serviceCidr || entry === podCidr);
  if (literal !== undefined || noProxy === '') return literal;
  const match = go.compile(noProxy);
  const entryFor = (host: string | undefined, port: number | undefined): string | undefined => {
    const result = host === undefined ? undefined : match({ scheme: 'https', host: host.toLowerCase(), port });
    return result?.route === 'direct' ? (result.entry ?? host) : undefined;
  };
  return entryFor(apiHost, apiPort) ?? entryFor(advertiseAddress, advertisePort);
}

export function tripsForwarder(entry: string | undefined, inputs: ForwarderInputs): boolean {
  return (['substring', 'matching'] as const).some((rule) => directTrigger(rule, entry ?? '', inputs) !== undefined);
}

export function verdictFor(rule: ForwarderRule, inputs: ForwarderInputs, setting?: ProxySetting): ForwarderVerdict {
  if (!setting?.httpsProxy) return { rule, via: 'direct' };
  const { text, incomplete } = setting.noProxy;
  const trigger = directTrigger(rule, text, inputs);
  if (trigger !== undefined) return { rule, via: 'direct', trigger };
  const hostUnknown = inputs.apiHost === undefined || hasPlaceholder(inputs.apiHost);
  return { rule, via: incomplete || (hostUnknown && text !== '') ? 'unknown' : 'proxy' };
}

/** The tunnel dials `httpsProxy` less its scheme over plain TCP, and sends CONNECT without a login. */
export function validateTunnelUrl(httpsProxy: string): Message | undefined {
  const { scheme, userinfo, rest } = splitProxyUrl(replacePlaceholders(httpsProxy, 'x'));
  if (scheme === 'https')
    return { id: 'tunnel-tls', message: 'the tunnel cannot use TLS to the proxy', fix: 'use http:// in httpsProxy' };
  const admit = 'let the nodes use the proxy without a login';
  if (userinfo !== undefined)
    return { id: 'tunnel-login', message: 'the tunnel cannot log in to the proxy', fix: admit };
  const message = 'the tunnel cannot use a proxy URL with a slash or a path';
  return rest === '' ? undefined : { id: 'tunnel-path', message, fix: 'end httpsProxy after its port' };
}

/** The tunnel joins hosts and ports without brackets. */
export function validateTunnelAddresses({ apiHost = '', advertiseAddress }: ForwarderInputs): Message | undefined {
  const address = [advertiseAddress, apiHost].find((host) => parseIp(host)?.family === 6);
  const message = `the tunnel cannot use the IPv6 address ${address}`;
  return address ? { id: 'tunnel-ipv6', data: { address }, message, fix: 'use IPv4 or a host name' } : undefined;
}
