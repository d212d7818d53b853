/** A cluster's settings for the things that no manifest of ours reaches. */
import type * as z from 'zod';
import { type Diagnostic, type Finding, manifest, notWritten, throwErrors, toFinding } from '../core/documents';
import { ENVIRONMENT_FILE } from '../core/environment';
import { parseCidr, parseIp, sizeOf, sortEntries, splitHostPort } from '../core/network';
import { credentialsOf, urlsOf } from '../core/props/corporate-proxy';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { dumpYaml, listAt, mapAt, series, shortHash, unique } from '../core/values';
import { configureClusters } from '../generate/clusters';
import { generate, type Recipe, type Result } from '../generate/pipeline';
import { generateWorkloads } from '../generate/recipes';
import { deriveEntries } from '../model';
import { type ClientId, coverageBy } from '../model/clients';
import { MAX_ADDRESSES_PER_CIDR, readsCidrs, readsList, spell, writtenOut } from '../model/clients/spelling';
import { clientLimit } from '../model/writing/client-limit';
import type { ExportedSettings, ExportWriter } from '../model/writing/kinds';
import { type ProxyRequest, requestFor, validateInlineLogin, validateNoPassword } from '../model/writing/proxy-request';
import { planWorkloads, type WorkloadPlan } from '../platforms/generators';
import { FORMATS } from './formats';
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
  const without = `would fail on an IPv6 CIDR, so NO_PROXY leaves out ${series(dropped)}.`;
  const partly = `cannot match CIDRs, and NO_PROXY lists the addresses of ${dockerBridge} only up to ${addresses.at(-1)}.`;
  const fix = 'Docker assigns the lowest addresses first. To keep it within those, set fixed-cidr.';
  const diagnostics = [
    ...clientLimit(named, crashing, { id: 'ipv6-cidr', message: without, fix: 'Set clients, without python-httpx.' }),
    ...clientLimit(clients, cut, { id: 'bridge-cut', data: { dockerBridge }, message: partly, fix }),
  ];
  return { entries: [...spelled, ...addresses], diagnostics };
}

/** What a format that is plain text cannot do with a login. */
function validateLogin({ format }: Props, request: ProxyRequest): Diagnostic[] {
  if (!request.credentials) return [];
  if (format === 'java') {
    const message = "takes a proxy's login only from the program's own Authenticator, so none is written.";
    return clientLimit(['java'], ['java'], {
      id: 'java-login',
      message,
      fix: 'Set a java.net.Authenticator in the program.',
    });
  }
  if (request.credentials.kind === 'secret') return validateInlineLogin(request, `The format ${format}`);
  if (format !== 'systemd') return validateNoPassword(request);
  const message = `systemd shows a drop-in's variables to every user, so this one takes the URLs with the login from ${ENVIRONMENT_FILE}.`;
  const fix =
    'Before you restart the unit, save the output of export --format dotenv --clients go as that file, with mode 0600.';
  return [
    { rule: 'readable-login', id: 'environment-file', severity: 'info', prop: ['proxy', 'credentials'], message, fix },
  ];
}

/** The entries as the format's readers need them. */
function entriesFor(format: ExportWriter, props: Props): ReturnType<typeof spelledFor> {
  const given = unique([...props.noProxy, ...props.proxy.noProxy, ...(props.dockerBridge ? [props.dockerBridge] : [])]);
  if (format.clients) return spelledFor(props.clients ?? format.clients, given, props);
  const entries = given.map((entry) => ((parseIp(entry) ?? parseCidr(entry)) ? entry : splitHostPort(entry).host));
  const cover = coverageBy('go', entries.join(','));
  const missed = format
    .routes?.(props.managementAppsDomain)
    .filter(({ destination }) => cover(destination).way === 'proxy');
  return { entries: deriveEntries(missed ?? [], entries), diagnostics: [] };
}

/** The list is the caller's, so only what would fail is told of it. */
function recipeFor(
  props: Props,
  format: ExportWriter,
  settings: ExportedSettings,
  limits: readonly Diagnostic[],
): Recipe<Props> {
  const { proxy, acknowledge } = props;
  const managementAppsDomain = format.routes && props.managementAppsDomain;
  const { existingName } = proxy.trustedCa ?? {};
  const message =
    'trustedCa only names an existing object, but additionalTrustBundle needs the certificates themselves.';
  const noPem = notWritten(['proxy', 'trustedCa'], {
    id: 'ca-referred-to',
    message,
    fix: 'Give the certificates as files.',
  });
  const diagnostics = [...limits, ...(format.needsPem && existingName ? [noPem] : [])];
  const login = credentialsOf(proxy);
  const step = {
    // No format is a policy.
    proxy: login?.kind === 'secret' ? proxy.with({ credentials: { secretName: login.secretName } }) : proxy,
    managementAppsDomain,
    acknowledge,
    preventPruning: false,
    pinnedNoProxy: settings.values.noProxy,
    trustedCaName: settings.pem && `proxy-ca-${shortHash(settings.pem)}`,
  };
  return {
    kind: 'Export',
    build: () => ({ objects: [format.build(settings)], diagnostics }),
    // As in a running cluster, the list may well cover the hosts that no prop names.
    configure: (_, objects) =>
      format.needsProxy
        ? { ...configureClusters(step, objects, {}), running: new Set(objects) }
        : { diagnostics: validateLogin(props, requestFor(proxy, {})) },
    present(diagnostic) {
      const { place, prop = [], severity, rule } = diagnostic;
      const isOfList =
        prop[0] === 'pinnedNoProxy' || prop.length === 0 || (rule === 'unknown-destination' && !format.routes);
      if (place && isOfList && severity !== 'error') return [];
      return {
        ...diagnostic,
        object: { kind: 'Export', name: props.format },
        prop: place && isOfList ? ['noProxy'] : prop,
      };
    },
  };
}

function exported({ diagnostics }: Result, print: () => string): ExportedProxy {
  throwErrors('exportProxy', diagnostics);
  return { text: print(), findings: diagnostics.map(toFinding) };
}

/** What `inject` gives a container, as the values that most charts have for it. */
export function helmValues(plan: WorkloadPlan): ExportedProxy {
  const pod = manifest('v1', 'Pod', 'values', undefined, { spec: { containers: [{ name: 'main' }] } });
  const result = generateWorkloads([pod], plan);
  const [configured, ...extraObjects] = result.objects;
  const { env, volumeMounts = [] } = mapAt(configured, ['spec', 'containers', 0]);
  return exported(result, () =>
    dumpYaml({ env, volumes: listAt(configured, ['spec', 'volumes']), volumeMounts, extraObjects }),
  );
}

/** Writes a proxy and its list for a shell, systemd, Docker, Java or OpenShift, in the syntax that each one reads. */
export function exportProxy(input: ExportProxyProps): ExportedProxy {
  const props = parsePropsOrThrow('exportProxy', exportSchema, input);
  const { proxy, dockerBridge, name = 'hosts', namespace, pullSecret = `${name}-pull-secret` } = props;
  if (props.format === 'helm-values') {
    const { clients, acknowledge, noProxy } = props;
    const additionalNoProxy = [...noProxy, ...(dockerBridge ? [dockerBridge] : [])];
    return helmValues(planWorkloads({ proxy, clients, acknowledge, additionalNoProxy, network: { services: [] } }));
  }
  const format = FORMATS[props.format];
  const { entries, diagnostics } = entriesFor(format, props);
  const values = { ...urlsOf(proxy), noProxy: sortEntries(unique(entries)).join(',') };
  const settings = { values, name, namespace, pem: proxy.trustedCa?.pem, pullSecret };
  const result = generate(recipeFor(props, format, settings, diagnostics), props);
  return exported(result, () => format.print(result.objects, settings));
}
