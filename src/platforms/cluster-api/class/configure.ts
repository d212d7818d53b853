/** Lets the writer of kubeadm clusters work on what a class renders, and hands what it has added to the variable. */
import { osOfStore } from '../../../core/certificates';
import { type Diagnostic, invalidProp, type Inventory, type Manifest, notWritten } from '../../../core/documents';
import { clone, type Json, listAt, mapAt, type Path, sameJson } from '../../../core/values';
import { namedItem, stringAt, upsert, valueAt } from '../../../core/values/json';
import { certificatesIn } from '../../../model';
import { allCertificates, type Generated, NOTHING, type ProxyRequest } from '../../../model/writing';
import { configureKubeadmCluster, trustOnKubeadmCluster } from '../kubeadm/configure';
import type { KubeadmProps } from '../kubeadm/props';
import { whyManaged } from '../providers';
import { classNameOf, scopesOf, VARIABLES } from '../vks/classes';
import type { TemplateUse } from './classes';
import { fillOwnVariable } from './fill';
import { ownVariableOf } from './own-variable';
import { addPatch, commandSlots, FILE_SLOTS, isBootstrap, partFor, removeOurs, VARIABLE } from './patch';
import { type ClassTopology, readRendered } from './read';
import { renderClass, type RenderedPool } from './render';

const MAX_CONTENT = 10_240;
const INCLUDE_CLASS = "Add the class and its templates to this cluster's manifests.";

/** A copy of the KubeadmConfigSpec, or of RKE2's. */
function configOf({ config, use }: RenderedPool): Json {
  const spec = mapAt(config, use.role === 'controlPlane' ? ['spec'] : ['spec', 'template', 'spec']);
  return clone(mapAt(spec, spec.kubeadmConfigSpec ? ['kubeadmConfigSpec'] : []));
}

/** Equal for two configurations that run the same, however their commands are divided. */
function effectOf(config: Json): Json {
  const lines = (key: string): string[] => listAt(config, [key]).flatMap((command) => String(command).split('\n'));
  const script = (key: string): unknown =>
    lines(key)
      .filter((line) => line !== 'true')
      .join('\n') || undefined;
  return Object.fromEntries(
    Object.keys(config).map((key) => [key, key.endsWith('Commands') ? script(key) : config[key]]),
  );
}

/** Certificates share a file only where the slots do not suffice. A slot that is left over gets an empty one. */
function inSlots(added: readonly unknown[]): unknown[] {
  const files = clone([...added]);
  const pemOf = (file: unknown): string | undefined =>
    osOfStore(stringAt(file, ['path']) ?? '') && stringAt(file, ['content']);
  for (let at = files.length - 1; at > 0 && files.length > FILE_SLOTS; at--) {
    const [first, second] = [pemOf(files[at - 1]), pemOf(files[at])];
    if (first && second && first.length + second.length <= MAX_CONTENT)
      files.splice(at - 1, 2, { ...mapAt(files, [at - 1]), content: first + second });
  }
  while (files.length < FILE_SLOTS)
    files.push({ path: `/etc/cdk8s-noproxy/unused-${files.length}`, permissions: '0644', content: '#\n' });
  return files;
}

/** What has been added to a configuration, as the variable holds it. Each list of commands runs as one script. */
function partOf(before: Json, after: Json, use: TemplateUse): Json {
  const commands = Object.entries(commandSlots(use)).map(([key, [list, end]]): [string, string] => {
    const [own, all] = [listAt(before, [list]), listAt(after, [list])];
    const start = [...all, ''].findLastIndex((_, at) => sameJson(all.slice(at, at + own.length), own));
    return [key, (end === '0' ? all.slice(0, start) : all.slice(start + own.length)).join('\n') || 'true'];
  });
  const added = listAt(after, ['files']).slice(listAt(before, ['files']).length);
  return { files: inSlots(added), ...Object.fromEntries(commands) };
}

/** What of the class's own has been changed, and not only added to. */
function changedIn(before: Json, after: Json): string | undefined {
  const file = listAt(before, ['files']).find((each, index) => !sameJson(each, valueAt(after, ['files', index])));
  if (file) return `the file ${stringAt(file, ['path'])}`;
  const [old, next] = [effectOf(before), effectOf(after)];
  return Object.keys(old).find((key) =>
    key.endsWith('Commands')
      ? !String(next[key]).includes(stringAt(old, [key]) ?? '')
      : key !== 'files' && !sameJson(old[key], next[key]),
  );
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

function removeVariable(cluster: Manifest): void {
  for (const { pool, path } of scopesOf(cluster)) {
    const had = valueAt(cluster, path);
    removeOurs(cluster, path);
    if (pool && had && !valueAt(cluster, path)) delete mapAt(cluster, path.slice(0, -2)).variables;
  }
}

function refusal(id: string, data: Diagnostic['data'], message: string, fix: string, prop: Path = []): Diagnostic[] {
  return [invalidProp(prop, { id, data, message, fix })];
}

/** `befores` are the configurations of the pools of `topology` from before the writer has changed them. */
function carry({ object, rendered }: ClassTopology, befores: readonly Json[], inventory: Inventory): Diagnostic[] {
  const { owner, uses, pools } = rendered;
  const data = { class: classNameOf(object) };
  let isChanged = false;
  const parts: [RenderedPool, Json][] = [];
  const expected: Json[] = [];
  for (const [index, pool] of pools.entries()) {
    const [before = {}, after] = [befores[index], configOf(pool)];
    // The files that a class makes of its own variable stay as it spells them, and the audit judges them.
    if (ownVariableOf(object)) Object.assign(listAt(after, ['files']), listAt(before, ['files']));
    isChanged ||= !sameJson(before, after);
    const what = changedIn(before, after);
    if (what) {
      const message = `The class ${data.class} writes ${what} itself, which would have to change, and a patch can only add.`;
      const fix =
        'If a variable of the class holds the proxy, name that in variable. If not, take the proxy out of the class.';
      return refusal('class-sets-proxy', { ...data, what }, message, fix);
    }
    const part = partOf(before, after, pool.use);
    const added = listAt(part, ['files']);
    const message = `The nodes need more than the ${FILE_SLOTS} files that the class's patch adds.`;
    const fix = "Trust only the proxy's own CA, not a whole store.";
    if (added.length > FILE_SLOTS) return refusal('class-files-full', data, message, fix, ['proxy', 'trustedCa']);
    expected.push(isBootstrap(pool.use) ? { ...after, files: [...listAt(before, ['files']), ...added] } : after);
    if (isBootstrap(pool.use)) parts.push([pool, part]);
  }
  if (!owner || !isChanged) return [];
  writeVariable(object, parts);
  addPatch(owner, uses);
  const final = renderClass(object, inventory).pools.map(configOf);
  if (sameJson(final.map(effectOf), expected.map(effectOf))) return [];
  const message = `A patch of the class ${data.class} writes a list of files or commands for some clusters only, and in a way that leaves no place to add to it.`;
  return refusal('class-lists-vary', data, message, 'Let the class write that list for every cluster.');
}

/** What is not known of a class, and decides what its nodes need. */
function unknownParts({ object, gaps = [], rendered, plain }: ClassTopology): Diagnostic[] {
  const plane = stringAt(rendered.cluster, ['spec', 'controlPlaneRef', 'kind']);
  const found = gaps.flatMap(({ id = '', data, missing, fix }) => {
    if (id !== 'patch-unknown') return fix || !rendered.owner ? refusal(id, data, missing, INCLUDE_CLASS) : [];
    const message = `${missing} It seems to bear on the proxy.`;
    return fix ? notWritten(['proxy'], { id, data, message, fix: 'Simplify its template or its condition.' }) : [];
  });
  if (found.length > 0 || plain.machines.length > 0) return found;
  const why = whyManaged(plane) ?? `a proxy cannot be written into its ${plane}`;
  const message = `The class ${classNameOf(object)} is not supported: ${why}.`;
  const fix = 'Set its proxy by hand. Then give its fleet entry proxy: false, or leave it out of applyTo.';
  return refusal('unsupported-cluster', { kind: plane }, message, fix);
}

export function discardVariable({ object, trust }: ClassTopology, inventory: Inventory, keepsCas: boolean): boolean {
  if (!namedItem(object, VARIABLES, VARIABLE)) return false;
  removeVariable(object);
  if (!keepsCas) return true;
  const topology = readRendered(object, inventory);
  const befores = topology.rendered.pools.map(configOf);
  const request = { certificates: certificatesIn(trust), furtherCertificates: [], preventPruning: false };
  trustOnKubeadmCluster(topology.plain, request, inventory, {} as KubeadmProps);
  carry(topology, befores, inventory);
  return true;
}

export function configureClassCluster(given: ClassTopology, wanted: ProxyRequest, inventory: Inventory): Generated {
  const { object } = given;
  // import declares only CAs, so a mirror's own certificate would be lost with the old value.
  const kept = namedItem(object, VARIABLES, VARIABLE) ? certificatesIn(given.trust).filter(({ isCa }) => !isCa) : [];
  const request = { ...wanted, furtherCertificates: [...wanted.furtherCertificates, ...kept] };
  removeVariable(object);
  const own = ownVariableOf(object);
  const diagnostics = own ? fillOwnVariable(given, own, request) : [];
  const topology = readRendered(object, inventory);
  const { plain, rendered } = topology;
  // Where it is not known what the class makes of its own variable, only the CAs are left to add.
  const isOpaque = own !== undefined && topology.settings !== plain.settings;
  if (isOpaque && allCertificates(request).length === 0 && !request.existingCaName) return { ...NOTHING, diagnostics };
  if (own && !rendered.owner) {
    const message = `The class ${classNameOf(object)} is not in the input, so the nodes cannot be given the CA.`;
    const unwritten = notWritten(['proxy', 'trustedCa'], { id: 'class-missing', message, fix: INCLUDE_CLASS });
    return { ...NOTHING, diagnostics: [...diagnostics, unwritten] };
  }
  diagnostics.push(...unknownParts(topology).filter(({ id }) => !own || id !== 'patch-unknown'));
  if (diagnostics.some((each) => each.cannotBeAcknowledged)) return { ...NOTHING, diagnostics };
  const befores = rendered.pools.map(configOf);
  const written = isOpaque
    ? trustOnKubeadmCluster(plain, request, rendered.inventory, {} as KubeadmProps)
    : configureKubeadmCluster(plain, request, rendered.inventory);
  diagnostics.push(...written.diagnostics);
  if (!diagnostics.some((each) => each.cannotBeAcknowledged)) diagnostics.push(...carry(topology, befores, inventory));
  return { objects: written.objects, diagnostics };
}
