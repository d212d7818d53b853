/** From `publishing` to `spec.services`. The rule refused-publishing checks the result, so only the rest is checked here. */
import { type Diagnostic, invalidProp } from '../../../core/documents';
import { expanded, parseIp } from '../../../core/network';
import { type Json, merge, type Message, quote, valueAt } from '../../../core/values';
import { isPublic, PUBLISHING_KEYS, type Service, SERVICES, type STRATEGIES } from '../hosted-endpoints';
import type { HostedProps } from './props';
import { missingHost } from './rules/spec';

interface Strategy {
  readonly type: (typeof STRATEGIES)[number];
  readonly host?: string;
  readonly nodePort?: number;
}

/** The CRD's pattern for a name. */
const DOTTED_NAME = /^([a-z0-9-]+\.)+[a-z]{2,}$/;

function apiStrategy({ publishing, platform, apiServer = {} }: HostedProps): Strategy {
  const onPremises = ['Agent', 'None', 'IBMCloud'].includes(platform.type);
  const nodePorts = apiServer.nodePort !== undefined || (onPremises && apiServer.host !== undefined);
  const usual = nodePorts ? 'NodePort' : platform.type === 'Azure' && apiServer.host ? 'Route' : 'LoadBalancer';
  const type = (typeof publishing === 'string' ? publishing : publishing?.apiServer) ?? usual;
  // A load balancer's field takes no address, so an annotation holds that.
  const host = type === 'LoadBalancer' && parseIp(apiServer.host ?? '') ? undefined : apiServer.host;
  return { type, host, nodePort: apiServer.nodePort };
}

function otherStrategy(props: HostedProps, key: 'ignition' | 'konnectivity' | 'oauth', api: Strategy): Strategy {
  const given = typeof props.publishing === 'string' ? undefined : props.publishing?.[key];
  const chosen: Strategy =
    typeof given === 'object' ? given : { type: given ?? (api.type === 'NodePort' ? 'NodePort' : 'Route') };
  if (chosen.host) return chosen;
  if (chosen.type === 'NodePort') return { ...chosen, host: api.type === 'NodePort' ? api.host : undefined };
  // Up to 4.20 Azure needs a host on each Route. These are the names that upstream's CLI gives them.
  const externalDomain = props.platform.type === 'Azure' && api.type === 'Route' && api.host?.replace(/^[^.]*\./, '');
  const spec = merge({ platform: props.platform }, valueAt(props.overrides, ['spec']));
  const isServed = key === 'oauth' || isPublic({ spec });
  return chosen.type === 'Route' && externalDomain && isServed
    ? { ...chosen, host: `${key}-${props.name}.${externalDomain}` }
    : chosen;
}

function validateHost(service: Service, { type, host }: Strategy, platform: string): Message | undefined {
  if (host !== undefined) {
    if (DOTTED_NAME.test(host) || (type === 'NodePort' && parseIp(host))) return undefined;
    const message = `HyperShift does not accept ${quote(host)} as the host of a ${type}.`;
    const fix = 'Use a name with a dot that ends in letters, such as api.example.com.';
    return { id: 'invalid-host', data: { host }, message, fix };
  }
  // On AWS the rule reports the API server's Route.
  const needsHost = type === 'NodePort' || (service === 'APIServer' && type === 'Route' && platform !== 'AWS');
  return needsHost ? missingHost(service, type) : undefined;
}

function toJson({ type, host, nodePort }: Strategy): Json {
  if (type === 'NodePort') {
    const ip = parseIp(host ?? '');
    // The 4.18 CRD takes IPv6 only as eight full groups.
    return { type, nodePort: { address: ip ? expanded(ip) : host, port: nodePort } };
  }
  return host === undefined ? { type } : { type, [type === 'Route' ? 'route' : 'loadBalancer']: { hostname: host } };
}

export function buildServices(props: HostedProps): { services: Json[]; diagnostics: Diagnostic[] } {
  const api = apiStrategy(props);
  const diagnostics: Diagnostic[] = [];
  const portOwners = new Map<number, Service>();
  const services = SERVICES.map((service) => {
    const key = service !== 'APIServer' && PUBLISHING_KEYS[service];
    const [own, prop] = key ? [otherStrategy(props, key, api), ['publishing', key]] : [api, ['apiServer']];
    const { type, host, nodePort } = own;
    // What is wrong with the API server's host is reported once, and not for each service that takes it.
    const takesApiHost = own !== api && type === 'NodePort' && api.type === 'NodePort' && host === api.host;
    const invalidHost = !takesApiHost && validateHost(service, own, props.platform.type);
    if (invalidHost) diagnostics.push(invalidProp([...prop, 'host'], invalidHost));
    if (nodePort && type !== 'NodePort') {
      const message = `${service} is published as a ${type}, which has no node port.`;
      const fix = 'Remove it, or publish as NodePort.';
      diagnostics.push(invalidProp([...prop, 'nodePort'], { id: 'unused-node-port', message, fix }));
    } else if (nodePort && portOwners.has(nodePort)) {
      const [message, fix] = [`${service} and ${portOwners.get(nodePort)} share ${nodePort}.`, 'Use two ports.'];
      diagnostics.push(invalidProp(prop, { id: 'shared-node-port', data: { nodePort }, message, fix }));
    } else if (nodePort) portOwners.set(nodePort, service);
    return { service, servicePublishingStrategy: toJson(own) };
  });
  return { services, diagnostics };
}
