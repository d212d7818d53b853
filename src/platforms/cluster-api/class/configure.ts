/** Lets the writer of kubeadm clusters work on what a class renders, and hands what it has added to the variable. */
import { osOfStore } from '../../../core/certificates';
import { type Diagnostic, invalidProp, type Inventory, type Manifest, notWritten } from '../../../core/documents';
import { clone, type Json, listAt, mapAt, type Path, quote, sameJson, setAt } from '../../../core/values';
import { stringAt, upsert, valueAt } from '../../../core/values/json';
import { certificatesIn } from '../../../model';
import { allCertificates, type Generated, NOTHING, type ProxyRequest } from '../../../model/writing';
import { configureKubeadmCluster, trustOnKubeadmCluster } from '../kubeadm/configure';
import type { KubeadmProps } from '../kubeadm/props';
import { classNameOf, scopesOf, VARIABLES } from '../vks/classes';
import { fillOwnVariable } from './fill';
import { ownVariableOf } from './own-variable';
import { addPatch, commandsKeyOf, FILE_SLOTS, partFor, removeOurs, VARIABLE } from './patch';
import { type ClassTopology, readRendered } from './read';
import type { RenderedPool } from './render';

const MAX_CONTENT = 10_240;

/** A KubeadmConfigSpec, or RKE2's, in the parts that the patch can add to and the rest. */
interface Config {
  readonly files: readonly unknown[];
  readonly commands: readonly unknown[];
  readonly rest: Json;
}

function configOf({ config, use }: RenderedPool): Config {
  const spec = mapAt(config, use.role === 'controlPlane' ? ['spec'] : ['spec', 'template', 'spec']);
  const key = commandsKeyOf(use) ?? '';
  const {
    files,
    [key]: commands,
    ...rest
  } = clone(mapAt(spec, 'kubeadmConfigSpec' in spec ? ['kubeadmConfigSpec'] : []));
  return { files: listAt(files, []), commands: listAt(commands, []), rest };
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
  while (files.length < FILE_SLOTS) files.push({ path: `/etc/cdk8s-noproxy/unused-${files.length}`, content: '#\n' });
  return files;
}

interface Part {
  readonly files: readonly unknown[];
  readonly firstCommand: string;
  readonly lastCommand: string;
}

/** Or else what of the class's own would have to change. */
function partOf(before: Config, after: Config): Part | string {
  const file = before.files.find((each, index) => !sameJson(each, after.files[index]));
  if (file) return `the file ${stringAt(file, ['path'])}`;
  const field = Object.keys(after.rest).find((key) => !sameJson(before.rest[key], after.rest[key]));
  if (field) return field;
  const { length } = before.commands;
  const start = [...after.commands, ''].findLastIndex((_, at) =>
    sameJson(after.commands.slice(at, at + length), before.commands),
  );
  if (start < 0) return 'the commands';
  const script = (commands: readonly unknown[]): string => commands.join('\n') || 'true';
  return {
    files: inSlots(after.files.slice(before.files.length)),
    firstCommand: script(after.commands.slice(0, start)),
    lastCommand: script(after.commands.slice(start + length)),
  };
}

/** The first pool's part is the cluster's, so a pool that is added by hand has one. A pool that differs overrides it. */
function writeVariable(cluster: Manifest, parts: readonly (readonly [RenderedPool, Part])[]): void {
  const value: Record<string, Part> = {};
  for (const [{ use, path }, part] of parts) {
    const key = partFor(use);
    if (!sameJson((value[key] ??= part), part))
      upsert(cluster, [...path, 'variables', 'overrides'], { name: VARIABLE, value: { [key]: part } });
  }
  upsert(cluster, VARIABLES, { name: VARIABLE, value });
}

export function removeVariable(cluster: Manifest): void {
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
function carry({ object, rendered }: ClassTopology, befores: readonly Config[], inventory: Inventory): Diagnostic[] {
  const { owner, uses, pools } = rendered;
  const data = { class: classNameOf(object) };
  if (!owner || sameJson(befores, pools.map(configOf))) return [];
  const parts: [RenderedPool, Part][] = [];
  const expected: unknown[] = [];
  for (const [index, pool] of pools.entries()) {
    const before = befores[index] ?? configOf(pool);
    const part = partOf(before, configOf(pool));
    if (typeof part === 'string') {
      const message = `The class ${data.class} writes ${part} itself, which would have to change, and a patch can only add.`;
      const fix =
        'If a variable of the class holds the proxy, name that in variable. If not, take the proxy out of the class.';
      return refusal('class-sets-proxy', { ...data, what: part }, message, fix);
    }
    const message = `The nodes need more than the ${FILE_SLOTS} files that the class's patch adds.`;
    const fix = "Trust only the proxy's own CA, not a whole store.";
    if (part.files.length > FILE_SLOTS) return refusal('class-files-full', data, message, fix, ['proxy', 'trustedCa']);
    const commands = [part.firstCommand, ...before.commands, part.lastCommand];
    expected.push(commandsKeyOf(pool.use) ? { ...before, files: [...before.files, ...part.files], commands } : before);
    if (commandsKeyOf(pool.use)) parts.push([pool, part]);
  }
  writeVariable(object, parts);
  addPatch(owner, uses);
  if (sameJson(readRendered(object, inventory).rendered.pools.map(configOf), expected)) return [];
  const message = `A patch of the class ${data.class} writes a whole configuration, with files or commands for some clusters only, so nothing can be added to those.`;
  return refusal('class-lists-vary', data, message, 'Let that patch always write both lists, even empty ones.');
}

/** What is not known of a class, and decides what its nodes need. */
function unknownParts({ object, gaps = [], rendered, plain }: ClassTopology): Diagnostic[] {
  const include = "Add the class and its templates to this cluster's manifests.";
  const plane = stringAt(rendered.cluster, ['spec', 'controlPlaneRef', 'kind']);
  const found = gaps.flatMap(({ id = '', data, missing, fix }) => {
    if (id !== 'patch-unknown') return fix || !rendered.owner ? refusal(id, data, missing, include) : [];
    const message = `${missing} It seems to bear on the proxy.`;
    return fix ? notWritten(['proxy'], { id, data, message, fix: 'Simplify its template or its condition.' }) : [];
  });
  if (found.length > 0 || plain.machines.length > 0) return found;
  const message = `The class ${quote(classNameOf(object))} makes a ${plane}, into which a proxy cannot be written.`;
  const fix = 'Set its proxy by hand. Then give its fleet entry proxy: false, or leave it out of applyTo.';
  return refusal('unsupported-cluster', { kind: plane }, message, fix);
}

export function configureClassCluster(given: ClassTopology, wanted: ProxyRequest, inventory: Inventory): Generated {
  const { object } = given;
  // import declares only CAs, so a mirror's own certificate would be lost with the old value.
  const kept = certificatesIn(given.trust).filter(({ isCa }) => !isCa);
  const request = { ...wanted, furtherCertificates: [...wanted.furtherCertificates, ...kept] };
  removeVariable(object);
  const own = ownVariableOf(object);
  const diagnostics = own ? fillOwnVariable(given, own, request) : [];
  const topology = readRendered(object, inventory);
  const { plain, rendered } = topology;
  if (own && allCertificates(request).length === 0 && !request.existingCaName) return { ...NOTHING, diagnostics };
  if (own && !rendered.owner) {
    const message = `The class ${classNameOf(object)} is not in the input, so the nodes cannot be given the CA.`;
    const fix = "Add the class and its templates to this cluster's manifests.";
    const unwritten = notWritten(['proxy', 'trustedCa'], { id: 'class-missing', message, fix });
    return { ...NOTHING, diagnostics: [...diagnostics, unwritten] };
  }
  diagnostics.push(...unknownParts(topology).filter(({ id }) => !own || id !== 'patch-unknown'));
  if (diagnostics.some((each) => each.cannotBeAcknowledged)) return { ...NOTHING, diagnostics };
  const befores = rendered.pools.map(configOf);
  const written = own
    ? trustOnKubeadmCluster(plain, request, rendered.inventory, {} as KubeadmProps)
    : configureKubeadmCluster(plain, request, rendered.inventory);
  diagnostics.push(...written.diagnostics);
  if (!diagnostics.some((each) => each.cannotBeAcknowledged)) diagnostics.push(...carry(topology, befores, inventory));
  return { objects: written.objects, diagnostics };
}
