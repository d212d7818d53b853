/** From a fleet file to each cluster's props. */
import { dirname } from 'node:path';
import * as z from 'zod';
import { type Diagnostic, invalidProp, underProp } from '../core/documents';
import { parseProps } from '../core/props/parse-props';
import { label } from '../core/props/schema';
import { InputError } from '../core/values/errors';
import { entriesIn, formatPath, isMap, type Json, listAt, mapAt, type Path, valueAt } from '../core/values/json';
import { quote, suggest } from '../core/values/text';
import { respelledNumbers } from '../core/values/yaml';
import { readInput } from '../files/input';
import { formatUnreadable, type SourceDocument } from '../files/source';
import { OWN_CLUSTER, ownClusterSchema } from '../generate/recipes';
import { CLUSTER_KINDS, leftoverExamples } from '../platforms/generators';
import { type Context, type FleetCluster, readCluster, resolveProps } from './cluster';
import { mergeProxy, withoutFreeKeys, workloadsOf } from './layers';
import { atFleetPath, inLayers } from './locate';
import { resolversFor } from './proxies';
import { FLEET_KINDS, FLEET_VERSION, type fleetManagementSchema, fleetOutlineSchema, fleetProxySchema } from './schema';

export interface FleetFile {
  readonly document: SourceDocument;
  readonly clusters: readonly FleetCluster[];
  readonly imageSetControllerTrust?: Json;
  /** The props of `HubProxy`. */
  readonly hub?: Json;
  readonly management?: z.output<typeof fleetManagementSchema>;
  /** Those that belong to no single cluster. */
  readonly diagnostics: readonly Diagnostic[];
}

const identity = z.looseObject({ kind: z.enum(FLEET_KINDS), name: label, site: z.string().optional() });

export function readFleetDocument(path: string): SourceDocument {
  const { documents, unreadable } = readInput([path], { takesEmpty: true });
  if (unreadable.length > 0) throw new InputError(unreadable.map(formatUnreadable).join('\n'));
  const [document] = documents;
  if (document && documents.length === 1 && isMap(document.value) && document.value.apiVersion === undefined)
    return document;
  throw new InputError(
    `${path}: this is not a fleet file. A fleet file is one YAML document with "version: ${FLEET_VERSION}" and "clusters". Start one with: cdk8s-noproxy init fleet`,
  );
}

/** Defaults and sites that no cluster uses are checked all the same, as far as they go. */
function validateUnused(file: unknown, clusters: readonly FleetCluster[]): Diagnostic[] {
  const used = new Set(clusters.flatMap(({ layers }) => layers.slice(1).map(formatPath)));
  const sites = Object.keys(mapAt(file, ['sites'])).map((name) => ['sites', name]);
  const validate = (path: Path, schema: z.ZodType, given: Json): Diagnostic[] => {
    const faults = Object.keys(given).length > 0 ? parseProps<unknown>(schema, given).faults : [];
    const ofGiven = faults.filter(({ prop = [] }) => valueAt(given, prop) !== undefined);
    return atFleetPath(path, ofGiven);
  };
  const proxies = sites.filter((site) => !used.has(formatPath(site))).map((site) => [...site, 'proxy']);
  const ofDefaults = [[], ...sites].flatMap((owner) =>
    FLEET_KINDS.flatMap((kind) => {
      const path = [...owner, 'defaults', kind];
      const { proxy, additionalTrustedCa, postpone, ...defaults } = withoutFreeKeys(mapAt(file, path)) as Json;
      const schema = kind === OWN_CLUSTER ? ownClusterSchema : CLUSTER_KINDS[kind].schema;
      return used.has(formatPath(path)) ? [] : validate(path, schema, defaults);
    }),
  );
  return [...proxies.flatMap((path) => validate(path, fleetProxySchema, mapAt(file, path))), ...ofDefaults];
}

/** Where the hub's props may be written. */
export const HUB_LAYERS = [['hub'], []];

function readHub(context: Context, given: Json): Partial<ReturnType<typeof resolveProps>> {
  const ofFleet = valueAt(context.file, ['proxy']);
  const proxy = mergeProxy(ofFleet, given.proxy);
  if (proxy) return resolveProps(context, withoutFreeKeys(given) as Json, proxy, [given.proxy, ofFleet]);
  const fix = 'Add the key proxy at the top of the file, or under hub.';
  return { diagnostics: [invalidProp([], { id: 'no-proxy', message: 'The hub has no proxy.', fix })] };
}

function outlineOf(file: unknown): unknown {
  const withDefaults = (owner: unknown): unknown => {
    const own = withoutFreeKeys(owner);
    return isMap(own) && own.defaults ? { ...own, defaults: withoutFreeKeys(own.defaults) } : own;
  };
  const top = withDefaults(file);
  if (!isMap(top) || !isMap(top.sites)) return top;
  const sites = entriesIn(withoutFreeKeys(top.sites)).map(([name, site]) => [name, withDefaults(site ?? {})] as const);
  return { ...top, sites: Object.fromEntries(sites) };
}

/** No schema says whether such a value is a number or a text, and it would be written as something else than was typed. */
function ambiguousNumbers({ text, value }: SourceDocument): Diagnostic[] {
  return respelledNumbers(text, value)
    .filter(({ path }) => path.includes('overrides') || path.includes('variables'))
    .map(({ path, typed, read }) => {
      const fix = `Put it in quotes, or write ${read} if that is meant.`;
      const message = `YAML reads ${typed} as the number ${read}.`;
      return invalidProp(path, { id: 'ambiguous-number', data: { typed }, message, fix });
    });
}

export function parseFleet(document: SourceDocument): FleetFile {
  const file = document.value;
  const version = valueAt(file, ['version']);
  if (typeof version === 'number' && version > FLEET_VERSION) {
    const message = `This file has version ${version}, and this release reads up to ${FLEET_VERSION}.`;
    const fix = 'Upgrade cdk8s-noproxy.';
    const tooNew = invalidProp(['version'], { id: 'newer-version', data: { version }, message, fix });
    return { document, clusters: [], diagnostics: atFleetPath([], [tooNew]) };
  }

  const folder = dirname(document.source.name);
  const given = outlineOf(file);
  const empty = { version: FLEET_VERSION, clusters: [] };
  const { props: outline, faults: found } = parseProps(fleetOutlineSchema, given, empty);
  const faults = [...found, ...ambiguousNumbers(document)];
  const { resolve, resolveBundle } = resolversFor(folder);
  const withPublicRoots = (workloads: Json | undefined, base: Path): Json => {
    const paths = valueAt(workloads, ['trust', 'publicRoots']);
    if (paths === undefined) return { ...workloads };
    const { bundle: publicRoots, faults: own } = resolveBundle(paths);
    faults.push(...underProp([...base, 'workloads', 'trust', 'publicRoots'], own));
    return { ...workloads, trust: { ...mapAt(workloads, ['trust']), publicRoots } };
  };
  const fleetWorkloads = withPublicRoots(outline?.workloads, []);
  const siteWorkloads = new Map<string | undefined, Json>();
  for (const [name, site] of Object.entries(outline?.sites ?? {}))
    siteWorkloads.set(name, workloadsOf(fleetWorkloads, withPublicRoots(site.workloads, ['sites', name]), site.proxy));
  const workloadsIn = (site?: string): Json => siteWorkloads.get(site) ?? fleetWorkloads;
  const context = { file, folder, resolve, resolveBundle, workloadsOf: workloadsIn };
  const sites = Object.keys(mapAt(given, ['sites']));
  const clusters = listAt(file, ['clusters']).flatMap((item, index) => {
    const identified = parseProps(identity, item);
    faults.push(...underProp(['clusters', index], identified.faults));
    const site = identified.props?.site;
    if (site !== undefined && !sites.includes(site)) {
      const message = `There is no site ${quote(site)}.`;
      const fix = sites.length > 0 ? suggest(site, sites) : 'Add it under sites.';
      faults.push(invalidProp(['clusters', index, 'site'], { id: 'unknown-site', data: { site }, message, fix }));
    }
    const kind = FLEET_KINDS.find((known) => known === valueAt(item, ['kind']));
    return kind ? readCluster(context, index, kind, identified.props?.name ?? `unnamed-${index}`) : [];
  });

  const trust = outline?.imageSetControllerTrust;
  const trustProxy = trust && outline.proxy ? resolve(outline.proxy) : undefined;
  const noProxy = {
    id: 'no-proxy',
    message: 'The fleet has no proxy.',
    fix: 'Add the key proxy at the top of the file.',
  };
  if (trust && !outline.proxy) faults.push(invalidProp(['imageSetControllerTrust'], noProxy));
  const hub = outline?.hub && readHub(context, outline.hub);
  return {
    document,
    clusters,
    hub: hub?.props,
    management: outline?.management,
    imageSetControllerTrust: trustProxy && { ...(isMap(trust) ? trust : {}), proxy: trustProxy.proxy },
    diagnostics: [
      ...atFleetPath([], faults),
      ...atFleetPath(['proxy'], trustProxy?.faults ?? []),
      ...inLayers(file, HUB_LAYERS, hub?.diagnostics ?? []),
      ...validateUnused(given, clusters),
      ...leftoverExamples(document.source.name, document.source.text),
    ],
  };
}
