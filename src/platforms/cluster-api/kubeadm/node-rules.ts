/** The rules on what a kubeadm configuration does on its nodes: files, drop-ins, CAs, commands and downloads. */
import { osOfStore, REFRESH, TRUST_STORES } from '../../../core/certificates';
import type { Edit, Field, Problem } from '../../../core/documents';
import { isProxyVariable, LOAD_PROXY, UNSET_PROXY } from '../../../core/environment';
import { hasPassword, showUrl } from '../../../core/network';
import { groupBy, itemPaths, type Json, mapAt, series, uniqueBy, valueAt } from '../../../core/values';
import { type Rule, urlFields } from '../../../model';
import { type Unit, validateUnitFile } from '../../../model/reading';
import { unusedCa } from '../../shared/rules';
import { MAX_CONTENT, missingCommands, RKE2, startsEarly } from './bootstrap';
import { type Download, isDirect, kubeadmCalls, needsProxy, scriptOf } from './downloads';
import { type KubeadmTopology, type Machines, runtimesOf } from './read';

type KubeadmRule = Rule<KubeadmTopology>;

/** Runs a check on the control plane and on each pool. */
function eachConfig(check: (machines: Machines) => Iterable<Problem>): KubeadmRule['check'] {
  return (topology) => topology.machines.flatMap((machines) => [...check(machines)]);
}

const dropInSyntax: KubeadmRule = {
  id: 'drop-in-syntax',
  summary:
    'systemd ignores a proxy variable because of a single %, an unquoted space, an unclosed or typographic quote, a stray backslash, a missing [Service] line, or a file name without .conf.',
  remedy: 'Write Environment="NAME=value" under [Service], with %% for each %.',
  check: eachConfig(({ units }) => units.flatMap(({ files }) => files.flatMap(validateUnitFile))),
};

function* missingRestarts(machines: Machines): Generator<Problem> {
  const { object, path, label, commands, script, provider } = machines;
  // kubeadm restarts the kubelet itself, and a runtime that is installed later starts with its drop-in.
  for (const [unit, setting] of runtimesOf(machines)) {
    const missing = new RegExp(`install\\b.*${unit}`).test(script) ? [] : missingCommands(script, unit);
    if (missing.length === 0 || !startsEarly(machines, unit)) continue;
    const list = { object, path: [...path, provider.before] };
    // A script of the image's own may do it unseen.
    const seenAll = !/\.sh\b|\b(ba)?sh\s/.test(script) && commands.length === itemPaths(object, list.path).length;
    const message = `${unit} is running before its drop-in is written, and no command reloads systemd and restarts it, so it pulls images without the proxy.`;
    const fix = `Add ${series(missing.map((command) => `"${command}"`))} to ${provider.before}.`;
    const edits: Edit[] | undefined = seenAll ? [{ kind: 'append', place: list, items: missing }] : undefined;
    const [data, place] = [{ unit, pool: label }, commands.length > 0 ? list : setting.place];
    yield { id: 'runtime-not-restarted', data, severity: seenAll ? 'error' : 'warning', message, fix, place, edits };
  }
}

const missingRestart: KubeadmRule = {
  id: 'missing-restart',
  summary: 'The container runtime gets a proxy drop-in, but is not reloaded and restarted before kubeadm runs.',
  remedy: 'Add systemctl daemon-reload and systemctl restart containerd to preKubeadmCommands.',
  check: eachConfig(missingRestarts),
};

/** The downloads of a list have the proxy, and so has a kubeadm that it calls in a way that nothing can intercept. */
function* unwrappedCalls(plane: Machines): Generator<Problem> {
  for (const list of [plane.provider.before, plane.provider.after]) {
    const script = scriptOf(plane, list).replace(UNSET_PROXY, '');
    if (!script.includes(LOAD_PROXY) || !kubeadmCalls(script).escapes || /\bunset\s.*_proxy/i.test(script)) continue;
    const message = `The ${list} get the proxy for their downloads, and run kubeadm by its path or with their own PATH. kubeadm would then copy the proxy into the control plane's pods.`;
    const fix = 'Put "unset HTTP_PROXY HTTPS_PROXY http_proxy https_proxy" before that call.';
    const place = { object: plane.object, path: [...plane.path, list] };
    yield { id: 'kubeadm-by-path', data: { list }, severity: 'warning', isUnsafe: true, message, fix, place };
  }
}

const exportedProxy: KubeadmRule = {
  id: 'exported-proxy',
  summary:
    'A command exports a proxy variable before kubeadm, which copies it into the API server, the controllers and kube-proxy.',
  remedy:
    'Set the variable for the one command that needs it. For the API server, use clusterConfiguration.apiServer.extraEnvs.',
  check({ controlPlane }) {
    // RKE2 starts as a service, which inherits nothing from the commands.
    if (!controlPlane || controlPlane.provider === RKE2) return [];
    const { commands } = controlPlane;
    const command = commands.find(({ value }) => /(^|[;&\n])\s*export\s[^\n;]{0,2000}https?_proxy\b/i.test(value));
    if (!command || commands.some(({ value }) => /\bunset\s.*_proxy/i.test(value)))
      return [...unwrappedCalls(controlPlane)];
    const message =
      "kubeadm runs in the same shell as this export, and copies the proxy into the control plane's pods, whose calls to webhooks and nodes may then go to the proxy and fail.";
    const fix = 'Put the variable before the one command that needs it, without export.';
    return [{ id: 'export-before-kubeadm', severity: 'warning', message, fix, place: command.place }];
  },
};

function showsPassword({ dropIn }: Unit['files'][number]): boolean {
  return dropIn?.assignments.some(({ name, value }) => isProxyVariable(name) && hasPassword(value)) ?? false;
}

const readableLogin: KubeadmRule = {
  id: 'readable-login',
  summary:
    "The proxy's password is on a drop-in's Environment= line, which systemctl show prints for any user, or RKE2 copies it into pods.",
  remedy: 'Keep the URLs in a file of mode 0600 that EnvironmentFile= names.',
  check: eachConfig(({ units, provider, service, settings }) => {
    const own = provider === RKE2 ? settings.get(service) : undefined;
    if (own && (own.hiddenUrls || urlFields(own).some(({ value }) => hasPassword(value)))) {
      // It copies every variable with "proxy" in its name, also behind CONTAINERD_, and pulls its first image itself.
      const message =
        "RKE2 copies the proxy's URLs into its pods in kube-system, so anyone who can read those pods sees the login. No RKE2 setting prevents that.";
      const fix = 'Allow the nodes on the proxy by their addresses, and set credentials: false for this cluster.';
      return [{ id: 'login-in-pods', severity: 'warning', isUnsafe: true, message, fix, place: own.place }];
    }
    const file = units.flatMap(({ files }) => files).find(showsPassword);
    const message =
      "systemd shows an Environment= line to every user of the machine, whatever the file's mode, and this one has the proxy's password.";
    const problem = { id: 'login-in-unit', message, fix: readableLogin.remedy, prop: ['proxy', 'credentials'] };
    return file ? [{ ...problem, severity: 'info', place: file.place }] : [];
  }),
};

const MAX_FILES = 200;
/** A guestinfo value holds 64 KiB of base64, and the cluster's own keys take about 12 KiB of the 48 that leaves. */
const VSPHERE_BYTES = 36 * 1024;
const JINJA_CLOSERS = { '{#': '#}', '{%': '%}', '{{': '}}' };

/** The KubeadmConfig's webhook, and bootstrap/kubeadm/pkg/ignition/clc, which takes its own warnings for errors. */
const UNDER_IGNITION: readonly [id: string, isWrong: (file: Json) => boolean, says: string, fix: string][] = [
  ['gzip', ({ encoding }) => String(encoding).startsWith('gzip'), 'refuses a zipped file', 'Give it as plain text.'],
  ['no-mode', (file) => !file.permissions, 'creates no boot data if a file has no mode', "Add permissions: '0644'."],
  ['append', ({ append }) => append === true, 'overwrites a file that has append: true', 'Give the whole file.'],
];

function breaksJinja({ value }: Field): boolean {
  return Object.entries(JINJA_CLOSERS).some(([open, close]) => value.lastIndexOf(open) > value.lastIndexOf(close));
}

function* undeliverableFiles(machines: Machines): Generator<Problem> {
  const { object, path, format, files, commands, machineTemplate, settings, trust } = machines;
  if (settings.size + trust.length === 0) return;
  const error = { severity: 'error', place: { object, path: [...path, 'files'] } } as const;
  const fewerCas = "Trust only the proxy's own CA";
  const inline = files.flatMap(({ place, content = [] }) =>
    valueAt(object, [...place.path, 'encoding']) === undefined ? content : [],
  );
  for (const [name, [, twin]] of groupBy(files, (file) => file.path)) {
    const message = `Two files have the path ${name}, which Cluster API refuses.`;
    if (twin) yield { ...error, id: 'same-path', data: { path: name }, message, fix: 'Keep one.', place: twin.place };
  }
  // RKE2's provider has none of these limits.
  const isKubeadm = machines.provider !== RKE2;
  if (isKubeadm && files.length > MAX_FILES) {
    const message = `There are ${files.length} files, but Cluster API accepts at most ${MAX_FILES}.`;
    yield { ...error, id: 'too-many', message, fix: `${fewerCas}, not a whole store.` };
  }
  const tooLong = inline.filter(({ value, place }) => value.length > MAX_CONTENT && place.object === object);
  for (const { place } of isKubeadm ? tooLong : []) {
    const message = `A file has more than ${MAX_CONTENT} characters, which Cluster API 1.10 and later refuse.`;
    yield { ...error, id: 'too-long', message, fix: 'Split the file, or shorten its NO_PROXY.', place };
  }
  const bytes = files.reduce((sum, { content }) => sum + (content?.value.length ?? 0), 0);
  if (machineTemplate?.kind === 'VSphereMachineTemplate' && bytes > VSPHERE_BYTES && inline.length === files.length) {
    const message = `The files have ${bytes} bytes, but only about ${VSPHERE_BYTES} fit into a vSphere machine's guestinfo.`;
    yield { ...error, id: 'guestinfo-full', message, fix: `${fewerCas}, and bake large files into the image.` };
  }
  for (const { path: name, place } of format === 'ignition' && isKubeadm ? files : [])
    for (const [id, isWrong, says, fix] of UNDER_IGNITION) {
      const message = `Under Ignition, Cluster API ${says}, such as ${name}.`;
      if (isWrong(mapAt(object, place.path))) yield { ...error, id, data: { path: name }, message, fix, place };
    }
  for (const { place } of format === 'cloud-config' ? [...inline, ...commands].filter(breaksJinja) : []) {
    const message =
      'An unclosed {{, {% or {# breaks the Jinja template that cloud-init makes of the whole configuration.';
    const fix = 'Avoid the sequence, or give the file with encoding: base64.';
    const data = { path: files.find(({ content }) => content?.place === place)?.path };
    yield { id: 'unclosed-jinja', data, severity: 'warning', isUnsafe: true, message, fix, place };
  }
}

const bootstrapFiles: KubeadmRule = {
  id: 'bootstrap-files',
  summary:
    "A kubeadm configuration's files cannot be delivered: a path is repeated, the files are too many or too large, or a Jinja template is broken.",
  remedy: "Keep each path once, and trust only the proxy's own CA.",
  check: eachConfig(undeliverableFiles),
};

function* unrefreshedCas(machines: Machines): Generator<Problem> {
  // The systems that boot with Ignition refresh their store at boot, or have Photon's folder.
  if (machines.format === 'ignition') return;
  for (const { path, place } of machines.files) {
    const os = osOfStore(path);
    // Go reads every file in Photon's folder, refreshed or not.
    if (!os || os === 'photon') continue;
    if (os === 'ubuntu' && !path.endsWith('.crt')) {
      const message = `update-ca-certificates skips ${path}, as its name does not end in .crt, so the CA is never trusted.`;
      yield { id: 'not-crt', data: { path }, severity: 'warning', message, fix: 'Rename it to end in .crt.', place };
    } else if (!REFRESH.test(machines.script)) {
      const message = `No command runs ${TRUST_STORES[os].refresh} before ${machines.provider.name}, so ${path} is not trusted when images are pulled.`;
      const fix = `Put it first in ${machines.provider.before}${startsEarly(machines, machines.runtime) ? `, and restart ${machines.runtime} after it` : ''}.`;
      yield { id: 'store-not-refreshed', data: { path }, severity: 'warning', message, fix, place };
    }
  }
}

/** Those without a proxy that need one, each with the first such URL. A query may hold a token. */
function lackingProxy({ settings, runtime, downloads }: Machines): (Download & { readonly url?: string })[] {
  const list = settings.get(runtime)?.noProxy;
  if (!list || list.incomplete) return [];
  return downloads.flatMap((each) => {
    const url = each.urls.find((candidate) => !isDirect(candidate, list.text));
    return needsProxy(each, list.text) ? { ...each, url: url && showUrl(url.replace(/\?.*/, '')) } : [];
  });
}

export const unproxiedDownload: KubeadmRule = {
  id: 'unproxied-download',
  summary: "A node's runtime has a proxy, but a command or an installer downloads without one while the node boots.",
  remedy:
    'Let synth or ClusterProxy give the commands the proxy. If the download works without the proxy, acknowledge this rule.',
  check: eachConfig((machines) => {
    const found = lackingProxy(machines).filter(({ list }) => list);
    return uniqueBy(found, ({ list }) => list).map(({ list, by, url, place }): Problem => {
      const message = `On ${machines.label}, ${by} downloads ${url ? `${url} ` : ''}without the proxy, so the node may never boot.`;
      const data = { pool: machines.label, list };
      return { id: 'command', data, severity: 'warning', message, fix: unproxiedDownload.remedy, place };
    });
  }),
};

const unreachableDownload: KubeadmRule = {
  id: 'unreachable-download',
  summary: 'Ignition, cloud-init or a unit downloads something at boot, and cannot be given the proxy and the CA.',
  remedy: 'Serve it from a host that noProxy covers, put it into the image, or download it in a command.',
  check: eachConfig((machines) =>
    lackingProxy(machines).flatMap(({ list, by, url = 'packages', place }): Problem[] => {
      const message = `On ${machines.label}, ${by} downloads ${url} and cannot be given the proxy and the CA, so the node may never boot.`;
      const [data, fix] = [{ pool: machines.label, by, url }, unreachableDownload.remedy];
      return list ? [] : [{ id: 'before-commands', data, severity: 'warning', isUnsafe: true, message, fix, place }];
    }),
  ),
};

export const NODE_RULES: readonly KubeadmRule[] = [
  dropInSyntax,
  missingRestart,
  exportedProxy,
  unproxiedDownload,
  unreachableDownload,
  readableLogin,
  bootstrapFiles,
];

export const unusedNodeCa: KubeadmRule = { ...unusedCa, check: eachConfig(unrefreshedCas) };
