import { typeOf } from '../../../core/documents';
import { HTTP_NAMES, HTTPS_NAMES, LIST_NAMES } from '../../../core/environment';
import { series } from '../../../core/values';
import type { Rule } from '../../../model';
import { firstSet, hasProxyUrl } from '../../../model/reading';
import { SUBSCRIPTION } from '../pods';
import type { WorkloadTopology } from '../read';

const NAMES = [HTTP_NAMES[0], HTTPS_NAMES[0], LIST_NAMES[0]];

export const subscriptionOverride: Rule<WorkloadTopology> = {
  id: 'subscription-override',
  summary: "A Subscription sets some proxy variables, and OLM then injects none of the cluster's.",
  remedy: 'Set all of HTTP_PROXY, HTTPS_PROXY and NO_PROXY, or none.',
  check(topology) {
    const environment = typeOf(topology.object) === SUBSCRIPTION ? topology.containers[0]?.environment : undefined;
    // Empty values are the documented way to run an operator without the cluster's proxy.
    const set = environment && firstSet(environment, NAMES);
    const place = environment?.variables.get(set ?? '')?.place;
    if (!environment || !place || environment.partial) return [];
    const missing = (hasProxyUrl(environment) ? [LIST_NAMES] : [HTTP_NAMES, HTTPS_NAMES]).filter(
      (names) => !names.some((name) => environment.variables.has(name)),
    );
    if (missing.length === 0) return [];
    const names = series(missing.map(([name]) => name));
    const message = `Once a Subscription sets ${set}, OLM injects none of the cluster's proxy variables, so the operator has no ${names}.`;
    return [{ severity: 'warning', message, fix: `Set ${names} here too.`, place }];
  },
};
