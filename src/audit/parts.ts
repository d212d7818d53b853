/** How an object is judged that is merged with others before it is applied: what it lacks is unknown. */
import { atMost, type Problem } from '../core/documents';
import { asWarnings, type PlatformTopology, type Rule, type RuleContext } from '../model/platform';
import { namesList } from '../model/reading';
import { isActive, type ProxySetting } from '../model/setting';
import type { Topology } from '../model/topology';

function asPart(setting: ProxySetting, isListElsewhere: boolean): ProxySetting {
  const { noProxy, routes, rejections } = setting;
  return {
    ...setting,
    isFragment: true,
    hiddenUrls: setting.hiddenUrls === true || !isActive(setting),
    noProxy: noProxy.text === '' && isListElsewhere ? { ...noProxy, incomplete: true } : noProxy,
    // The rest may give it other networks, or another list.
    routes: routes.map((route) => ({ ...route, severity: atMost(route.severity, 'warning') })),
    rejections: rejections?.filter(({ isAbsence }) => !isAbsence),
  };
}

export function judgedAsPart(topology: PlatformTopology): PlatformTopology {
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
  if (rule.judgesParts) return rule.check(topology, context);
  return topology.role === 'cluster' ? [] : asWarnings(rule.check(topology, context));
}
