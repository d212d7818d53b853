/** One rule of the HostedCluster's CRD, which up to 4.22 also fails where the fields that it reads are missing. */
import { fieldsAt, type Problem } from '../../../../core/documents';
import { itemPaths, stringAt, valueAt } from '../../../../core/values';
import type { Rule } from '../../../../model';
import { strategyPath } from '../../hosted-endpoints';
import type { HostedTopology } from '../read';

const API_SERVER = ['spec', 'configuration', 'apiServer'];

export const apiCertificates: Rule<HostedTopology> = {
  id: 'api-certificates',
  summary:
    "The CRD refuses a named certificate for the host of the API server's load balancer. If the load balancer has a host, the CRDs of 4.20 to 4.22 also refuse a configuration.apiServer that has no named certificate.",
  remedy:
    'Add a named certificate for a different name than that host. A new cluster can instead publish its API server as a Route.',
  check({ object, verdicts, release }): Problem[] {
    const host = stringAt(object, [...(strategyPath(object, 'APIServer') ?? []), 'loadBalancer', 'hostname']);
    if (!host || !valueAt(object, API_SERVER)) return [];
    const at = { data: { host }, prop: ['configuration', 'apiServer'], fix: apiCertificates.remedy };
    const certificates = itemPaths(object, [...API_SERVER, 'servingCerts', 'namedCertificates']);
    const same = certificates
      .flatMap((path) => fieldsAt(object, [...path, 'names']))
      .find(({ value }) => value === host);
    const taken = `A named certificate is for ${host}, the host of the API server's load balancer, which the CRD refuses.`;
    if (same) return [{ ...at, id: 'load-balancer-host', severity: 'error', message: taken, place: same.place }];
    if (certificates.length > 0 || verdicts.every(({ rule }) => rule === 'matching')) return [];
    // An empty list would be admitted, but the operator leaves it out when it adds its finalizer, and is then refused itself.
    const message = `The CRDs of HyperShift 4.20 to 4.22 refuse configuration.apiServer without a named certificate, because the API server's load balancer has a host. Their error says "no such key".`;
    // No manifest tells the hub's version, and the refusal comes at the apply, where it does no harm.
    const severity = verdicts.length === 1 && (release?.minor ?? 0) >= 20 ? 'error' : 'info';
    return [{ ...at, id: 'none-named', severity, message, place: { object, path: API_SERVER } }];
  },
};
