/** From objects to topologies. */
import { atMost, type Inventory, type Manifest, Place, type Problem } from '../core/documents';
import { createCounter, type Path } from '../core/values';
import {
  asWarnings,
  type PlatformTopology,
  type ReadOptions,
  readPlatform,
  type Rule,
  type RuleContext,
} from '../model/platform';
import { namesList } from '../model/reading';
import { isActive, type ProxySetting, urlFields } from '../model/setting';
import type { Topology } from '../model/topology';
import { isOperatorsCopy, PLATFORMS } from '../platforms';

/** Where their lists and their URLs stand. */
export function placesOf(settings: readonly ProxySetting[]): Place[] {
  return settings.flatMap((setting) => [setting.noProxy, ...urlFields(setting)]).map(({ place }) => place);
}

/** By object, the paths that are left of it once a reader has found its settings. */
function leftOf(topologies: readonly Topology[]): Map<Manifest, readonly Path[]> {
  const left = new Map<Manifest, readonly Path[]>();
  for (const { object, parts, settings, unreadPaths = [] } of topologies.filter((each) => each.settings.length > 0)) {
    for (const each of [...parts, ...placesOf(settings).map((place) => place.object)]) left.set(each, []);
    left.set(object, unreadPaths);
  }
  return left;
}

const lastRead = new WeakMap<Inventory, readonly Topology[]>();

/** What `readTopologies` has found in an inventory, for the rules that compare neighbours. */
export function topologiesIn(inventory: Inventory): readonly Topology[] {
  return lastRead.get(inventory) ?? [];
}

export function readTopologies(inventory: Inventory, options: ReadOptions): PlatformTopology[] {
  const count = createCounter('clusters, workloads and proxy settings');
  const counted = (topology: Topology): void => count(Math.max(1, topology.settings.length));
  const read = PLATFORMS.flatMap((platform) => readPlatform(platform, inventory, options, counted));
  const left = leftOf(read);
  const rest = PLATFORMS.flatMap((platform) =>
    (platform.readRest ? inventory.objects : []).flatMap((object) => {
      const paths = left.get(object) ?? [[]];
      const topology = paths.length > 0 ? platform.readRest?.(object, paths, inventory) : undefined;
      if (topology) counted(topology);
      return topology ? { ...topology, platform, inventory, ref: inventory.refTo(object) } : [];
    }),
  );
  const all = [...read, ...rest].filter((each) => !isOperatorsCopy(each)).map((each) => judgedAsPart(each));
  lastRead.set(inventory, all);
  return all;
}

/** For an object that is merged with others before it is applied, such as a patch: what it lacks is unknown. */
function asPart(setting: ProxySetting, isListElsewhere: boolean): ProxySetting {
  const { noProxy, routes, rejections } = setting;
  return {
    ...setting,
    isFragment: true,
    hiddenUrls: setting.hiddenUrls === true || !isActive(setting),
    noProxy: noProxy.text === '' && isListElsewhere ? { ...noProxy, incomplete: true } : noProxy,
    // The rest may give it other networks, or another list.
    routes: routes.map((route) =>
      route.isCertain && !isListElsewhere ? route : { ...route, severity: atMost(route.severity, 'warning') },
    ),
    rejections: rejections?.filter(({ isAbsence }) => !isAbsence),
  };
}

function judgedAsPart(topology: PlatformTopology): PlatformTopology {
  const merging = topology.inventory.mergingOf(topology.object);
  if (!merging || merging.as === 'env' || topology.role === 'settings') return topology;
  const isListElsewhere = topology.role === 'cluster' || merging.others.some(namesList);
  const gaps = merging.as === 'patch' ? [] : topology.gaps;
  return {
    ...topology,
    isPartial: true,
    gaps,
    settings: topology.settings.map((setting) => asPart(setting, isListElsewhere)),
  };
}

/** Most of a cluster's rules ask for fields that a part need not have. */
export function problemsOfPart(rule: Rule, topology: Topology, context: RuleContext): Problem[] {
  if (rule.checksPatches) return rule.check(topology, context);
  return topology.role === 'cluster' ? [] : asWarnings(rule.check(topology, context));
}
