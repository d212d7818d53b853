/** What the parts of the proxy step share while they work on one bootstrap configuration. */
import type { Diagnostic, Manifest } from '../../../core/documents';
import { type Json, upsert } from '../../../core/values';
import type { ProxyRequest } from '../../../model/writing';
import type { KubeadmTopology, Machines } from './read';

export interface Step<Request = ProxyRequest> {
  readonly topology: KubeadmTopology;
  readonly machines: Machines;
  readonly request: Request;
  readonly objects: Manifest[];
  readonly diagnostics: Diagnostic[];
}

export function putFile({ object, path: spec }: Machines, path: string, source: Json): void {
  const permissions = 'contentFrom' in source ? '0600' : '0644';
  upsert(object, [...spec, 'files'], { path, owner: 'root:root', permissions, ...source }, 'path');
}

export function fromSecret(name: string, key: string): Json {
  return { contentFrom: { secret: { name, key } } };
}
