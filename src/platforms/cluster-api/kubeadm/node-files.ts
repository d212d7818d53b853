/** Writes the files and commands that give a node the proxy and the CA. A login goes where only root can read it. */
import { TRUST_STORES } from '../../../core/certificates';
import { type Diagnostic, type Manifest, manifest, nameOf, namespaceOf, notWritten } from '../../../core/documents';
import { ENVIRONMENT_FILE, type ProxyValues, variableLines, withVariables } from '../../../core/environment';
import { originOf, withUserinfo } from '../../../core/network';
import { type Json, listAt, setAt, shortHash, stringAt, upsert } from '../../../core/values';
import { CA_KEY, isHidden, notYetTrusted } from '../../../model';
import type { NodeFile } from '../../../model/reading';
import { allCertificates, preventPruning } from '../../../model/writing';
import { caNotInInput, type ProxyRequest, type TrustRequest } from '../../../model/writing/proxy-request';
import { missingCommands, RKE2, startsEarly } from './bootstrap';
import type { KubeadmTopology, Machines } from './read';

const ENVIRONMENT_KEY = 'proxy.env';
const SECRET_KEY = 'http-proxy.conf';
const REVISION_FILE = '/etc/cdk8s-noproxy/login-revision';
const ENVIRONMENT_LINE = `EnvironmentFile=${ENVIRONMENT_FILE}`;

/** The work on one bootstrap configuration. The whole cluster shares `objects` and `diagnostics`. */
export interface Context<Request = ProxyRequest> {
  readonly topology: KubeadmTopology;
  readonly machines: Machines;
  readonly request: Request;
  readonly objects: Manifest[];
  readonly diagnostics: Diagnostic[];
}

export function putFile({ object, path: spec }: Machines, path: string, source: Json): void {
  const permissions = 'contentFrom' in source ? '0600' : '0644';
  upsert(object, [...spec, 'files'], { path, owner: 'root:root', permissions, ...source }, 'path');
}

function fromSecret(name: string, key: string): Json {
  return { contentFrom: { secret: { name, key } } };
}

/** Makes a Secret whose name follows `hashed`, and returns the source of a file that is read from it. */
function inSecret({ topology, request, objects }: Context, key: string, text: string, hashed = text): Json {
  // With the revision in its name, no new machine can read the Secret before it has the new password.
  const name = `${nameOf(topology.object)}-proxy-${shortHash(hashed + (request.credentials?.revision ?? ''))}`;
  const stringData = { [key]: text };
  const secret = manifest('v1', 'Secret', name, namespaceOf(topology.object), { type: 'Opaque', stringData });
  if (request.preventPruning) preventPruning(secret, true);
  objects.push(secret);
  return fromSecret(name, key);
}

/** Writes the URLs that have a login into a file of root's, and returns the values that are left for any other. */
export function withoutLogin(context: Context, values: Required<ProxyValues>): ProxyValues {
  const [{ machines }, { credentials }] = [context, context.request];
  if (!credentials) return values;
  const { noProxy, ...urls } = values;
  const text = variableLines(urls, (name, url) => `${name}=${url}`);
  // The name's hash leaves the login out, so that it gives no password away.
  const hashed = variableLines(urls, (name, url) => `${name}=${withUserinfo(url, undefined)}`);
  if (credentials.kind === 'secret')
    putFile(machines, ENVIRONMENT_FILE, fromSecret(credentials.secretName, ENVIRONMENT_KEY));
  else putFile(machines, ENVIRONMENT_FILE, inSecret(context, ENVIRONMENT_KEY, text, hashed));
  return { noProxy };
}

/** The user's other lines may be secret, so the file keeps its mode or stays in a Secret, and no hash covers them. */
function writeEnvironmentFile(context: Context, path: string, values: ProxyValues, old: NodeFile | undefined): void {
  // RKE2 gives containerd the variables with its prefix in the place of the others.
  const kept = old?.content?.value.replace(/^[ \t]*(export +)?(CONTAINERD_)?(https?|no)_proxy=.*\n?/gim, '').trim();
  const own = variableLines(values, (name, value) => `${name}=${value}`);
  const content = kept ? `${kept}\n${own}` : own;
  const permissions = (old && stringAt(old.place.object, [...old.place.path, 'permissions'])) ?? '0644';
  const hashed = `${context.machines.label} ${own}`;
  putFile(context.machines, path, old?.key ? inSecret(context, SECRET_KEY, content, hashed) : { content, permissions });
}

/** systemd shows a unit's Environment= lines to every user, whatever the file's mode, but not an environment file. */
export function writeUnit(context: Context, name: string, values: Required<ProxyValues>): void {
  const { units, provider, service, embeddedFiles } = context.machines;
  const { files = [], ownFiles = [] } = units.find((unit) => unit.name === name) ?? {};
  const rest = withoutLogin(context, values);
  const extra = rest === values ? [] : [ENVIRONMENT_LINE];
  // An environment file wins over a drop-in, so the drop-in is enough only while there is none.
  const usesFile =
    provider === RKE2 &&
    name === service &&
    (ownFiles.length > 0 || !files.some(({ dropIn }) => dropIn?.assignments.length));
  if (usesFile) {
    const old = ownFiles.findLast((file) => !embeddedFiles.includes(file));
    writeEnvironmentFile(context, old?.path ?? `/etc/default/${name}`, rest, old);
    if (extra.length === 0 && files.length === 0) return;
  }
  const last = files.findLast(({ path }) => path.endsWith('.conf'));
  const isEmbedded = embeddedFiles.some(({ path }) => path === last?.path);
  // systemd reads this name after the one that it is made from.
  const path = isEmbedded ? last?.path.replace(/\.conf$/, '_proxy.conf') : last?.path;
  const base = (isEmbedded ? '' : (last?.content?.value ?? '')).replace(ENVIRONMENT_LINE, '');
  const content = withVariables(base, usesFile ? {} : rest, extra);
  // The other lines of a drop-in that the user keeps in a Secret stay in one.
  const isSecret = extra.length > 0 && context.request.credentials?.kind !== 'secret' && last?.key !== undefined;
  const source = isSecret ? inSecret(context, SECRET_KEY, content) : { content };
  putFile(context.machines, path ?? `/etc/systemd/system/${name}.service.d/http-proxy.conf`, source);
}

/** A machine reads a Secret once, at its first boot. Nothing reads this file: it changes so that the machines roll. */
export function writeRevision({ machines, request }: Context): void {
  const { credentials, httpProxy, httpsProxy } = request;
  if (credentials?.revision === undefined) return;
  // The user's own Secret holds the URLs too, so nothing else would change when the proxy moves.
  const urls = shortHash([httpProxy, httpsProxy].map(originOf).join());
  putFile(machines, REVISION_FILE, { content: `Revision ${credentials.revision} for proxy ${urls}\n` });
}

/** Returns whether anything changed. */
export function installCa(context: Context<TrustRequest>, rollsAnyway: boolean): boolean {
  const { machines, request } = context;
  const { existingCaName, trustedCaName } = request;
  const store = TRUST_STORES[machines.os];
  if (machines.otherOs && (existingCaName ?? allCertificates(request)[0])) {
    const message = `Pools with ${machines.os} and with ${machines.otherOs} both boot from ${nameOf(machines.object)}, but these systems install a CA in different ways.`;
    const problem = { id: 'mixed-systems', data: { pool: machines.label }, message };
    context.diagnostics.push(notWritten(['os'], { ...problem, fix: 'Use one template for each system.' }));
  }
  const pathFor = (name: string): string => `${store.folder}/${name}${store.extension}`;
  if (existingCaName) {
    const present = machines.files.some(
      ({ place }) => stringAt(place.object, [...place.path, 'contentFrom', 'secret', 'name']) === existingCaName,
    );
    if (!present)
      putFile(machines, pathFor(existingCaName), { ...fromSecret(existingCaName, CA_KEY), permissions: '0644' });
    return !present;
  }
  const missing = notYetTrusted(allCertificates(request), machines.trust);
  if (missing.length > 0 && !rollsAnyway && !trustedCaName && machines.trust.some(isHidden)) {
    context.diagnostics.push(caNotInInput('a Secret'));
    return false;
  }
  // One certificate a file: Ubuntu's tool takes no more, and a file's content is limited.
  for (const { pem } of missing)
    putFile(machines, pathFor(`${trustedCaName ?? 'proxy-ca'}-${shortHash(pem)}`), { content: pem });
  return missing.length > 0;
}

/** Under Ignition a restart is not only needless: it would end the commands' own unit, if that requires the runtime. */
export function restartRuntime({ machines }: Context<TrustRequest>, refreshesCas: boolean): void {
  const { object, path, script, settings, runtime, os, provider } = machines;
  const refresh = refreshesCas ? [TRUST_STORES[os].refresh] : [];
  const hasRefresh = refresh.every((command) => script.includes(command.split(' ')[0] ?? ''));
  const restart = startsEarly(machines, runtime) ? ['systemctl daemon-reload', `systemctl restart ${runtime}`] : [];
  if (hasRefresh && (restart.length === 0 || (settings.size > 0 && missingCommands(script, runtime).length === 0)))
    return;
  const list = [...path, provider.before];
  setAt(object, list, [...refresh, ...restart, ...listAt(object, list)]);
}
