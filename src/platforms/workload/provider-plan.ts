/** Gives a controller of Cluster API the routes to its clusters, beside those of any pod. */
import { annotate, annotationsOf, type Diagnostic } from '../../core/documents';
import { sortEntries } from '../../core/network';
import { formatPath, series, unique } from '../../core/values';
import { entriesOf, type Route } from '../../model';
import type { PlatformTopology } from '../../model/platform';
import { providerOf } from '../cluster-api/management/providers';
import { MANAGED_ANNOTATION, routesInInput } from '../cluster-api/management/routes';
import type { WorkloadPlan } from './plan';

function unknownAddress({ destination, from, to, mustBeKnown }: Route): Diagnostic | [] {
  if (destination.kind !== 'unknown') return [];
  const ways = series([...destination.props.map(formatPath), `the annotation ${destination.annotation}`], 'or');
  return {
    rule: 'unknown-destination',
    id: 'unknown-managed-address',
    data: { to },
    severity: mustBeKnown ? 'error' : 'warning',
    prop: [],
    message: `Nothing says where to find ${to}, so ${from} may dial it through the proxy.`,
    fix: `Give that cluster ${ways}. If the list covers it or the proxy is the way to it, acknowledge unknown-destination on that cluster.`,
  };
}

/** All controllers get one list, whichever part of it each dials. Any other workload keeps the plan. */
export function planForController(
  { object, inventory }: PlatformTopology,
  plan: WorkloadPlan,
): [WorkloadPlan, Diagnostic[]] {
  if (!providerOf(object)) return [plan, []];
  const managed = [...(plan.managed?.() ?? []), ...routesInInput(object, inventory)];
  const entries = unique(entriesOf(managed));
  delete annotationsOf(object)[MANAGED_ANNOTATION];
  annotate(object, MANAGED_ANNOTATION, entries);
  // A controller is a Go program, which reads every entry as it is.
  const list = { ...plan.list, entries: sortEntries(unique([...plan.list.entries, ...entries])) };
  const known = managed.filter(({ destination }) => destination.kind !== 'unknown');
  return [{ ...plan, list, routes: [...plan.routes, ...known] }, managed.flatMap(unknownAddress)];
}
