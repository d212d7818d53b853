/** Whether a running cluster has what is declared, so that writing it again would replace its nodes for nothing. */

import { diagnosticsIn } from '../audit/analyze';
import type { Diagnostic } from '../core/documents';
import type { PlatformTopology } from '../model';
import { isAlreadyConfigured, type ProxyRequest } from '../model/writing';

/** These say that some part of a cluster goes without the proxy or its CA, which writing them puts right. */
const UNFINISHED = [
  'incomplete-proxy',
  'unproxied-pool',
  'missing-restart',
  'unused-ca',
  'unproxied-download',
  'api-tunnel',
];

export function unfinishedIn(topology: PlatformTopology): Diagnostic[] {
  return diagnosticsIn(topology, {}).filter(({ rule, severity }) => severity !== 'info' && UNFINISHED.includes(rule));
}

/** Such a cluster is left byte for byte. */
export function isComplete(topology: PlatformTopology, request: ProxyRequest): boolean {
  return isAlreadyConfigured(topology, request) && unfinishedIn(topology).length === 0;
}
