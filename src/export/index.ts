/** A cluster's settings for the things that no manifest of ours reaches. */
import type * as z from 'zod';
import { withObject, type Diagnostic, type Finding, throwErrors, toFinding } from '../core/documents';
import { ENVIRONMENT_FILE } from '../core/environment';
import { parseCidr, parseIp, sizeOf, sortEntries, splitHostPort } from '../core/network';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { dumpDocuments, unique, withoutNulls } from '../core/values';
import type { ClientId } from '../model/clients';
import { MAX_ADDRESSES_PER_CIDR, readsCidrs, readsList, spell, writtenOut } from '../model/clients/spelling';
import {
  clientLimit,
  type ExportWriter,
  passwordRefusal,
  type ProxyRequest,
  requestFor,
  secretCredentialsRefusal,
} from '../model/writing';
import { planWorkloads } from '../platforms/generators';
import { FORMATS } from './formats';
import { helmValues } from './helm-values';
import { type ExportProxyProps, exportSchema } from './props';

type Props = z.output<typeof exportSchema>;

/** What `exportProxy` gives. */
export interface ExportedProxy {
  readonly text: string;
  /** What the format or one of its clients cannot do. */
  readonly findings: readonly Finding[];
}

function spelledFor(
  clients: readonly ClientId[],
  entries: readonly string[],
  { proxy, dockerBridge, clients: named }: Props,
): { entries: string[]; diagnostics: Diagnostic[] } {
  // Only the site's own names stand for whole domains. The others are single hosts.
  const isHost = (entry: string): boolean => !proxy.noProxy.includes(entry) && !/^\.|[/:]/.test(entry);
  // Ruby would take ::1 for every IPv4 address that ends in .1.
  const spelled = entries.flatMap((entry) =>
    entry === '::1' && clients.includes('ruby') ? [] : isHost(entry) ? entry : spell(entry, clients),
  );
  const dropped = entries.filter((entry) => parseCidr(entry) && !spelled.includes(entry));
  const bridge = parseCidr(dockerBridge ?? '');
  const blind = bridge ? clients.filter((id) => readsList(id) && !readsCidrs(id, bridge.family)) : [];
  const addresses = bridge && blind.length > 0 ? writtenOut(bridge) : [];
  const cut = bridge && sizeOf(bridge) > MAX_ADDRESSES_PER_CIDR ? blind : [];
  const crashing = dropped.length > 0 ? (['python-httpx'] as const) : [];
  const without = `would fail on an IPv6 CIDR, so the list is without ${dropped.join(', ')}.`;
  const partly = `cannot match CIDRs, and of ${dockerBridge} only the addresses up to ${addresses.at(-1)} are written out.`;
  const diagnostics = [
    ...clientLimit(named, crashing, without, 'Name the clients, without it.'),
    ...clientLimit(
      clients,
      cut,
      partly,
      'Docker hands addresses out from the bottom. To be sure, limit it with fixed-cidr.',
    ),
  ];
  return { entries: [...spelled, ...addresses], diagnostics };
}

function formatFaults(
  props: Props,
  writer: ExportWriter,
  request: ProxyRequest,
  entries: readonly string[],
): Diagnostic[] {
  const { format } = props;
  if (format === 'java') {
    const problem = "takes a proxy's login only from the program's own Authenticator, so none is written.";
    return clientLimit(['java'], request.credentials ? ['java'] : [], problem, 'Have the program log in itself.');
  }
  const diagnostics = secretCredentialsRefusal(request, `The format ${format}`);
  if (format === 'systemd' && request.credentials && request.credentials.kind !== 'secret')
    diagnostics.push({
      rule: 'readable-login',
      severity: 'info',
      prop: ['proxy', 'credentials'],
      message: `systemd shows a drop-in's variables to every user, so this one takes the URLs with the login from ${ENVIRONMENT_FILE}.`,
      fix: 'Save the export with --format dotenv --clients go there, with mode 0600, before you restart the unit.',
    });
  return [...diagnostics, ...(writer.check?.(props.proxy, entries, props.managementAppsDomain) ?? [])];
}

/** Writes a proxy and its list for a shell, systemd, Docker, Java or OpenShift, escaped and spelled for that reader. */
export function exportProxy(input: ExportProxyProps): ExportedProxy {
  const props = parsePropsOrThrow('exportProxy', exportSchema, input);
  const { proxy, dockerBridge, name = 'hosts', namespace } = props;
  if (props.format === 'helm-values') {
    const { clients, acknowledge, noProxy } = props;
    const additionalNoProxy = [...noProxy, ...(dockerBridge ? [dockerBridge] : [])];
    return helmValues(planWorkloads({ proxy, clients, acknowledge, additionalNoProxy, network: { services: [] } }));
  }
  const format = FORMATS[props.format];
  const request = requestFor(proxy, {});
  const given = unique([...props.noProxy, ...proxy.noProxy, ...(dockerBridge ? [dockerBridge] : [])]);
  const withoutPort = (entry: string): string =>
    (parseIp(entry) ?? parseCidr(entry)) ? entry : splitHostPort(entry).host;
  const { entries, diagnostics: limits } = format.clients
    ? spelledFor(props.clients ?? format.clients, given, props)
    : { entries: given.map(withoutPort), diagnostics: [] };

  const ref = { kind: 'Export', name: props.format };
  const passwords = ['java', 'systemd'].includes(props.format) ? [] : passwordRefusal(request);
  const diagnostics = withObject(
    ref,
    [...passwords, ...limits, ...formatFaults(props, format, request, entries)],
    props.acknowledge,
  );
  throwErrors('exportProxy', diagnostics);
  const { httpProxy, httpsProxy, existingCaName } = request;
  const values = { httpProxy, httpsProxy, noProxy: sortEntries(unique(entries)).join(',') };
  const { pullSecret = `${name}-pull-secret` } = props;
  const settings = {
    values,
    name,
    namespace,
    pem: proxy.trustedCa?.pem,
    existingCaName,
    pullSecret,
    managementAppsDomain: props.managementAppsDomain,
  };
  const written = format.write(settings);
  const text = typeof written === 'string' ? written : dumpDocuments(withoutNulls(written));
  return { text, findings: diagnostics.map(toFinding) };
}
