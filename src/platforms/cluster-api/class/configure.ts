/** Lets the writer of kubeadm clusters work on what a class renders, and hands what it has added to the variable. */
import { osOfStore } from '../../../core/certificates';
import { type Inventory, type Manifest, typeOf } from '../../../core/documents';
import { type Diagnostic, invalidProp, notWritten } from '../../../core/documents/diagnostic';
import type { Json } from '../../../core/values';
import { listAt, mapAt, namedItem, type Path, sameJson, stringAt, upsert, valueAt } from '../../../core/values/json';
import { certificatesIn, isHidden } from '../../../model';
import { allCertificates, type Generated, NOTHING, type ProxyRequest, TrustRequest } from '../../../model/writing';
import { CONFIG_PATHS, MAX_CONTENT, providerOf } from '../kubeadm/bootstrap';
import { configureKubeadmCluster, trustOnKubeadmCluster } from '../kubeadm/configure';
import type { KubeadmProps } from '../kubeadm/props';
import { BY_HAND, whyUnsupported } from '../providers';
import { classNameOf, scopesOf, VARIABLES } from '../vks/classes';
import type { TemplateUse } from './classes';
import { fillOwnVariable } from './fill';
import { type OwnVariable, ownVariableOf } from './own-variable';
import { addPatch, commandSlots, FILE_SLOTS, isBootstrap, partFor, patchFails, removeOurs, VARIABLE } from './patch';
import { type ClassTopology, readRendered } from './read';
import { renderClass, type RenderedPool } from './render';

const INCLUDE_CLASS = "Add the class and its templates to this cluster's manifests.";
/** Fills a slot that needs no command. */
const NO_COMMAND = 'true';

/** The KubeadmConfigSpec, or RKE2's. */
function configOf({ config }: RenderedPool): Json {
  return mapAt(config, CONFIG_PATHS[typeOf(config)] ?? []);
}

/** Where a list's own items stand after others were put around them, or -1 if they were changed. */
function startOf(list: string, before: Json, after: Json): number {
  const [own, all] = [listAt(before, [list]), listAt(after, [list])];
  return [...all, ''].findLastIndex((_, at) => sameJson(all.slice(at, at + own.length), own));
}

/** What of the class's own has been changed, and not only added to. */
function changedIn(before: Json, after: Json): Path | undefined {
  const file = listAt(before, ['files']).findIndex((each, index) => !sameJson(each, valueAt(after, ['files', index])));
  if (file >= 0) return ['files', file, 'path'];
  const changed = Object.keys(before).find((key) =>
    Array.isArray(after[key]) ? startOf(key, before, after) < 0 : !sameJson(before[key], after[key]),
  );
  return changed === undefined ? undefined : [changed];
}

/** Certificates share a file only where the slots do not suffice. */
function packed(files: readonly unknown[]): readonly unknown[] {
  const pems = files.map((file) => osOfStore(stringAt(file, ['path']) ?? '') && stringAt(file, ['content']));
  const at = pems.findLastIndex(
    (pem, index) => pem && pems[index + 1] && (pem + pems[index + 1]).length <= MAX_CONTENT,
  );
  if (files.length <= FILE_SLOTS.length || at < 0) return files;
  return packed(files.toSpliced(at, 2, { ...mapAt(files, [at]), content: `${pems[at]}${pems[at + 1]}` }));
}

/** What has been added to a configuration, as the variable holds it. Each list of commands runs as one script. */
function partOf(before: Json, after: Json, files: readonly unknown[], use: TemplateUse): Json {
  // Like Cluster API's own placeholder, a spare file is gone with the next boot. Ignition writes before /run is mounted.
  const isIgnition = stringAt(after, providerOf(use.ref.kind)?.format ?? []) === 'ignition';
  const folder = isIgnition ? '/etc/cdk8s-noproxy' : '/run/cdk8s-noproxy';
  const spare = (at: number): Json => ({ path: `${folder}/unused-${at + 1}`, permissions: '0644', content: '#\n' });
  const commands = commandSlots(use).map(([key, list, end]): [string, unknown] => {
    const [start, all] = [startOf(list, before, after), listAt(after, [list])];
    const added = end === '0' ? all.slice(0, start) : all.slice(start + listAt(before, [list]).length);
    return [key, added.join('\n') || NO_COMMAND];
  });
  return Object.fromEntries([...FILE_SLOTS.map((key, at) => [key, files[at] ?? spare(at)] as const), ...commands]);
}

/** What a node runs, however its commands are divided. */
function scriptOf(pool: RenderedPool): string[] {
  const commands = commandSlots(pool.use).flatMap(([, list]) => listAt(configOf(pool), [list]));
  return commands.flatMap((command) => String(command).split('\n')).filter((line) => line !== NO_COMMAND);
}

/** The first pool's part is the cluster's, so a pool that is added by hand has one. A pool that differs overrides it. */
function writeVariable(cluster: Manifest, parts: readonly (readonly [RenderedPool, Json])[]): void {
  const value: Json = {};
  for (const [{ use, path }, part] of parts) {
    const key = partFor(use);
    if (!sameJson((value[key] ??= part), part))
      upsert(cluster, [...path, 'variables', 'overrides'], { name: VARIABLE, value: { [key]: part } });
  }
  upsert(cluster, VARIABLES, { name: VARIABLE, value });
}

function refusal(id: string, data: Diagnostic['data'], message: string, fix: string, prop: Path = []): Diagnostic[] {
  return [invalidProp(prop, { id, data, message, fix })];
}

/** Hands the variable what the writer has added to the rendered objects of `topology`. */
function carry({ object, rendered }: ClassTopology, inventory: Inventory): Diagnostic[] {
  const data = { class: classNameOf(object) };
  const befores = renderClass(object, inventory).pools.map(configOf);
  const parts: [RenderedPool, Json][] = [];
  for (const [index, pool] of rendered.pools.entries()) {
    const [before = {}, after] = [befores[index], configOf(pool)];
    // The files that a class makes of its own variable stay as it spells them, and the audit judges them.
    if (ownVariableOf(object)) Object.assign(listAt(after, ['files']), listAt(before, ['files']));
    const changed = changedIn(before, after);
    if (changed) {
      const what = changed[0] === 'files' ? `the file ${stringAt(before, changed)}` : String(changed[0]);
      const path = [...(CONFIG_PATHS[typeOf(pool.config)] ?? []), ...changed];
      const place = rendered.originOf({ object: pool.config, path });
      const message = `The class ${data.class} writes ${what} itself. That would have to change, but the generated patch can only add files and commands.`;
      const fix =
        'If a variable of the class holds the proxy, describe it in the prop variable. Otherwise remove the proxy from the class.';
      return [{ ...invalidProp([], { id: 'class-sets-proxy', data: { ...data, what }, message, fix }), place }];
    }
    const files = packed(listAt(after, ['files']).slice(listAt(before, ['files']).length));
    const message = `The nodes need more than the ${FILE_SLOTS.length} files that the class's patch adds.`;
    const fix = "Trust only the proxy's own CA, not a whole store.";
    if (files.length > FILE_SLOTS.length)
      return refusal('class-files-full', data, message, fix, ['proxy', 'trustedCa']);
    if (isBootstrap(pool.use)) parts.push([pool, partOf(before, after, files, pool.use)]);
  }
  if (!rendered.owner || sameJson(befores, rendered.pools.map(configOf))) return [];
  writeVariable(object, parts);
  addPatch(rendered.owner, rendered.uses);
  const final = renderClass(object, inventory);
  const losesOwn = final.pools.some((pool, index) => changedIn(befores[index] ?? {}, configOf(pool)));
  if (!patchFails(final) && !losesOwn && sameJson(final.pools.map(scriptOf), rendered.pools.map(scriptOf))) return [];
  const message = `A patch of the class ${data.class} writes a list of files or commands for some clusters only, in a way that the generated patch cannot add to.`;
  return refusal(
    'class-lists-vary',
    data,
    message,
    'Make the class write that list for every cluster, even if it is empty.',
  );
}

/** What is not known of a class, and decides what its nodes need. */
function unknownParts({ object, gaps = [], rendered, plain }: ClassTopology): Diagnostic[] {
  const plane = stringAt(rendered.cluster, ['spec', 'controlPlaneRef', 'kind']);
  const found = gaps.flatMap(({ id = '', data, missing, fix }) => {
    if (id !== 'patch-unknown') return fix || !rendered.owner ? refusal(id, data, missing, INCLUDE_CLASS) : [];
    const message = `${missing} It may affect the proxy.`;
    return fix ? notWritten(['proxy'], { id, data, message, fix: 'Simplify its template or its condition.' }) : [];
  });
  if (found.length > 0 || plain.machines.length > 0) return found;
  const message = `The class ${classNameOf(object)} is not supported: ${whyUnsupported(rendered.cluster)}.`;
  return refusal('unsupported-cluster', { kind: plane }, message, BY_HAND);
}

/** Whether a class may give the nodes more of its own variable than could be worked out. */
function hidesVariable({ settings, plain, rendered }: ClassTopology, { url: [name] }: OwnVariable): boolean {
  const unknown = rendered.skipped.map(({ place }) => JSON.stringify(valueAt(place.object, place.path.slice(0, 3))));
  const isRead = unknown.some((patch) => patch.includes('"external"') || patch.includes(name));
  return settings !== plain.settings && (isRead || plain.settings.length > 0 || plain.machines.length === 0);
}

export function discardVariable({ object }: ClassTopology): boolean {
  const hadOne = namedItem(object, VARIABLES, VARIABLE) !== undefined;
  for (const { pool, path } of scopesOf(object)) {
    const had = valueAt(object, path);
    removeOurs(object, path);
    if (pool && had && !valueAt(object, path)) delete mapAt(object, path.slice(0, -2)).variables;
  }
  return hadOne;
}

/** The CAs that `import` did not declare would be lost with the old value: a mirror's certificate, or a Secret's. */
function withKeptCas<R extends TrustRequest>({ trust }: ClassTopology, wanted: R): R {
  const hidden = wanted.certificates.length === 0 ? trust.find(isHidden)?.place : undefined;
  const secret = hidden && stringAt(hidden.object, [...hidden.path, 'contentFrom', 'secret', 'name']);
  const furtherCertificates = [...wanted.furtherCertificates, ...certificatesIn(trust)];
  return { ...wanted, furtherCertificates, existingCaName: wanted.existingCaName ?? secret };
}

export function trustOnClassCluster(given: ClassTopology, wanted: TrustRequest, inventory: Inventory): Generated {
  const topology = readRendered(given.object, inventory);
  trustOnKubeadmCluster(topology.plain, withKeptCas(given, wanted), inventory, {} as KubeadmProps);
  return { objects: [], diagnostics: carry(topology, inventory) };
}

export function configureClassCluster(given: ClassTopology, wanted: ProxyRequest, inventory: Inventory): Generated {
  const { object } = given;
  const request = discardVariable(given) ? withKeptCas(given, wanted) : wanted;
  const own = ownVariableOf(object);
  const diagnostics = own ? fillOwnVariable(given, own, request) : [];
  const topology = readRendered(object, inventory);
  const { plain, rendered } = topology;
  // Where it is not known what the class makes of its own variable, only the CAs are left to add.
  const isOpaque = own !== undefined && hidesVariable(topology, own);
  if (isOpaque && allCertificates(request).length === 0 && !request.existingCaName) return { ...NOTHING, diagnostics };
  if (own && !rendered.owner) {
    const message = `The class ${classNameOf(object)} is not in the input, so the nodes cannot be given the CA.`;
    const unwritten = notWritten(['proxy', 'trustedCa'], { id: 'class-missing', message, fix: INCLUDE_CLASS });
    return { ...NOTHING, diagnostics: [...diagnostics, unwritten] };
  }
  diagnostics.push(...unknownParts(topology).filter(({ id }) => !own || id !== 'patch-unknown'));
  if (diagnostics.some((each) => each.cannotBeAcknowledged)) return { ...NOTHING, diagnostics };
  const written = isOpaque
    ? trustOnKubeadmCluster(plain, request, rendered.inventory, {} as KubeadmProps)
    : configureKubeadmCluster(plain, request, rendered.inventory);
  diagnostics.push(...written.diagnostics);
  if (!diagnostics.some((each) => each.cannotBeAcknowledged)) diagnostics.push(...carry(topology, inventory));
  return { objects: written.objects, diagnostics };
}
