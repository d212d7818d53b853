/** Writes the files and commands that give a node the proxy and the CA. A login goes where only root can read it. */
import { NODE_OSES, osOfImage, osOfStore, TRUST_STORES, type TrustStore } from '../../../core/certificates';
import { annotation, type Diagnostic, type Manifest, manifest, nameOf, namespaceOf } from '../../../core/documents';
import { ENVIRONMENT_FILE, type ProxyValues, variableLines, withVariables } from '../../../core/environment';
import { originOf, withUserinfo } from '../../../core/network';
import { type Json, listAt, setAt, shortHash, stringAt, upsert } from '../../../core/values';
import { CA_KEY, isHidden, notYetTrusted } from '../../../model';
import {
  allCertificates,
  caNotInInput,
  preventPruning,
  type ProxyRequest,
  type TrustRequest,
} from '../../../model/writing';
import { missingCommands } from './bootstrap';
import { type KubeadmTopology, type Machines, OS_ANNOTATION, runtimesOf } from './read';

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

function putFile({ object, path: spec }: Machines, path: string, source: Json): void {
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

/** systemd shows a unit's Environment= lines to every user, whatever the file's mode, but not an environment file. */
export function writeDropIn(context: Context, unit: string, values: Required<ProxyValues>): void {
  const { machines } = context;
  const { credentials } = context.request;
  const files = machines.units.find(({ name }) => name === unit)?.files ?? [];
  const last = files.findLast(({ path }) => path.endsWith('.conf'));
  const path = last?.path ?? `/etc/systemd/system/${unit}.service.d/http-proxy.conf`;
  const base = last?.content?.value.replace(ENVIRONMENT_LINE, '') ?? '';
  if (!credentials) return putFile(machines, path, { content: withVariables(base, values) });

  const isOwnSecret = credentials.kind === 'secret';
  const { noProxy, ...urls } = values;
  const text = variableLines(urls, (name, url) => `${name}=${url}`);
  // The name's hash leaves the login out, so that it gives no password away.
  const hashed = variableLines(urls, (name, url) => `${name}=${withUserinfo(url, undefined)}`);
  if (isOwnSecret) putFile(machines, ENVIRONMENT_FILE, fromSecret(credentials.secretName, ENVIRONMENT_KEY));
  else putFile(machines, ENVIRONMENT_FILE, inSecret(context, ENVIRONMENT_KEY, text, hashed));
  const content = withVariables(base, { noProxy }, [ENVIRONMENT_LINE]);
  // The other lines of a drop-in that the user keeps in a Secret stay in one.
  const isSecret = !isOwnSecret && last?.key !== undefined;
  putFile(machines, path, isSecret ? inSecret(context, SECRET_KEY, content) : { content });
}

/** A machine reads a Secret once, at its first boot. Nothing reads this file: it changes so that the machines roll. */
export function writeRevision({ machines, request }: Context): void {
  const { credentials, httpProxy, httpsProxy } = request;
  if (credentials?.revision === undefined) return;
  // The user's own Secret holds the URLs too, so nothing else would change when the proxy moves.
  const urls = shortHash([httpProxy, httpsProxy].map(originOf).join());
  putFile(machines, REVISION_FILE, { content: `# Revision ${credentials.revision} for proxy ${urls}\n` });
}

function trustStoreOf({ topology, machines }: Context<TrustRequest>): TrustStore {
  const given = NODE_OSES.find((os) => os === annotation(topology.object, OS_ANNOTATION)?.value);
  const inUse = machines.files.map(({ path }) => osOfStore(path)).find(Boolean);
  const image = stringAt(machines.machineTemplate, ['spec', 'template', 'spec', 'template']) ?? '';
  return TRUST_STORES[given ?? inUse ?? osOfImage(image) ?? 'ubuntu'];
}

/** Returns whether anything changed. */
export function installCa(context: Context<TrustRequest>, rollsAnyway: boolean): boolean {
  const { machines, request } = context;
  const { existingCaName, trustedCaName } = request;
  const store = trustStoreOf(context);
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

/** containerd runs before cloud-init writes the files. Variables are never exported here: kubeadm would copy them into its pods. */
export function restartRuntime(context: Context<TrustRequest>, refreshesCas: boolean): void {
  const { object, path, script, settings } = context.machines;
  const [runtime = 'containerd'] = runtimesOf(context.machines).keys();
  const refresh = refreshesCas ? [trustStoreOf(context).refresh] : [];
  const hasRefresh = refresh.every((command) => script.includes(command.split(' ')[0] ?? ''));
  if (settings.size > 0 && hasRefresh && missingCommands(script, runtime).length === 0) return;
  const list = [...path, 'preKubeadmCommands'];
  const commands = [...refresh, 'systemctl daemon-reload', `systemctl restart ${runtime}`];
  setAt(object, list, [...commands, ...listAt(object, list)]);
}
