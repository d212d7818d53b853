import { isActive, type Rule } from '..';
import { ANNOTATIONS, type Problem } from '../../core/documents';
import { formatPath, groupBy, series, unique } from '../../core/values';

export const unknownDestination: Rule = {
  id: 'unknown-destination',
  summary: 'No manifest shows an address that must be reached direct, so the list cannot be held against it.',
  remedy: 'Supply it by the annotation or prop that the finding names. Constructs refuse to guess an endpoint.',
  check(topology, { generating, outcomes }) {
    const setting = topology.settings.find(isActive);
    // Without a kind there is nothing to annotate, and what is unknown is only counted.
    if (!setting || topology.role !== 'cluster' || !(topology.object.kind ?? topology.object.metadata)) return [];
    // What is surely missed has a finding of its own.
    const missed = new Set(outcomes.flatMap(({ route, verdict }) => (verdict === 'wrong' && !generating ? route : [])));
    const unknown = topology.routes
      .filter((route) => !missed.has(route))
      .flatMap(({ destination, to, severity, isMissed, mustBeKnown, dependsOn = [] }) =>
        destination.kind === 'unknown' && !isMissed ? { ...destination, to, severity, mustBeKnown, dependsOn } : [],
      );
    return [...groupBy(unknown, ({ annotation }) => annotation)].map(([annotation, group]): Problem => {
      const grave = group.some(({ severity }) => severity === 'error');
      const what = series(unique(group.map(({ to }) => to)));
      const props = group[0]?.props ?? [];
      const isEndpoint = annotation === ANNOTATIONS.apiHost;
      if (generating) {
        const message = `Nothing says where to find ${what}, so the list cannot be complete.`;
        const fix = `Give ${series(props.map(formatPath), 'or')}.`;
        const severity = grave && !group.some(({ isOptional }) => isOptional) ? 'error' : 'warning';
        const blame = { prop: props[0], dependsOn: [...props, ...group.flatMap(({ dependsOn }) => dependsOn)] };
        const isUnsafe = group.some(({ mustBeKnown }) => mustBeKnown);
        // An endpoint that cannot be derived is the commonest outage.
        return { severity, message, fix, place: setting.place, ...blame, isUnsafe, cannotBeAcknowledged: isEndpoint };
      }
      const message = `Cannot tell whether the list covers ${what}: no manifest shows the address.`;
      const ranges = ` or ${ANNOTATIONS.loadBalancers}, pass --load-balancers, or check a dump of the live cluster`;
      const fix = `Annotate the ${String(topology.object.kind)} with ${annotation}${isEndpoint ? ranges : ''}.`;
      return { severity: grave ? 'warning' : 'info', message, fix, place: setting.noProxy.place };
    });
  },
};
