/** What the searches for a missing proxy share. */
import { posix } from 'node:path';
import { filePathOf, formatRef, type Manifest, type Problem, TEXT_FILE } from '../../core/documents';
import { proxySettingIn } from '../../core/environment';
import { stringAt, valueAt } from '../../core/values';
import { type RuleContext, type Topology } from '../../model';
import type { KubeadmTopology } from '../cluster-api/kubeadm/read';
import type { WorkloadTopology } from '../workload/read';

export type Finder = (
  topology: Topology & Partial<KubeadmTopology & WorkloadTopology>,
  context: RuleContext,
) => Problem[];

/** A transparent route or a mirror may still make it work, so it is a warning. */
export function lack(who: string, neighbour: string, otherwise: string): Pick<Problem, 'severity' | 'message'> {
  return {
    severity: 'warning',
    message: `${who} has no proxy. It does not inherit the proxy of ${neighbour}, so ${otherwise}.`,
  };
}

export const SET_VARIABLES = 'Set HTTP_PROXY, HTTPS_PROXY and NO_PROXY in';
export const PULLS = 'it pulls images without the proxy';

export function textOf(object: Manifest): string {
  return stringAt(object, ['content']) ?? JSON.stringify(object);
}

export function setsProxy(text: string): boolean {
  return proxySettingIn(text, 'any') !== undefined || /https?_?proxy"/i.test(text);
}

/** A script, a login or a service, as opposed to a manifest. */
export function isMachineFile({ object, settings }: Topology): boolean {
  const audiences = settings.map((each) => valueAt(each, ['audience']));
  return object.kind === TEXT_FILE && (audiences.includes('shell') || audiences.includes('service'));
}

export function describe({ object }: Topology, context: RuleContext): string {
  return object.kind === TEXT_FILE
    ? posix.basename(filePathOf(object, context.inventory))
    : formatRef(context.inventory.refTo(object));
}

export const CLOUDS = /aws|azure|gcp|\boci|ibm|hetzner|digitalocean|linode|vultr|scaleway/i;
