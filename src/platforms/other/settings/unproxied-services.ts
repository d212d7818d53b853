/** A machine has a proxy for its logins, and the service that pulls its images has none. */
import { posix } from 'node:path';
import { type Manifest, NO_KIND, type Problem, TEXT_FILE } from '../../../core/documents';
import { proxySettingIn } from '../../../core/environment';
import { stringAt } from '../../../core/values';
import { isActive, type RuleContext, type Topology } from '../../../model';
import { serviceOf } from './host-files';

/** `files` show a service to be there, and `own` are those that can give it a proxy. */
const SERVICES = {
  rke2: {
    name: 'RKE2',
    files: /etc\/rancher\/rke2\/config\.yaml$|\/rke2-\w+\.service$/,
    own: /rke2-(server|agent)/,
    takesItFrom: '/etc/default/rke2-server, or rke2-agent',
  },
  k3s: {
    name: 'k3s',
    files: /etc\/rancher\/k3s\/config\.yaml$|\/k3s(-agent)?\.service$/,
    own: /k3s(-agent)?(\.service|$)/,
    takesItFrom: '/etc/systemd/system/k3s.service.env, or k3s-agent.service.env',
  },
  microk8s: {
    name: "MicroK8s's containerd",
    files: /args\/containerd-env$/,
    own: /containerd/,
    takesItFrom: 'containerd-env',
  },
  docker: {
    name: 'The Docker daemon',
    files: /etc\/docker\/daemon\.json$/,
    own: /docker(\.service|\/daemon\.json|$)/,
    takesItFrom: 'a drop-in of docker.service, or daemon.json',
  },
  containerd: {
    name: 'containerd',
    files: /\/containerd\.service(\.d\/[^/]+)?$/,
    own: /containerd/,
    takesItFrom: 'a drop-in of containerd.service',
  },
};

const patterns = Object.values(SERVICES).map(({ files }) => files.source);
export const SERVICE_FILES = new RegExp(patterns.join('|'));

export function unproxiedServices({ object, settings }: Topology, { inventory }: RuleContext): Problem[] {
  const pathOf = (each: Manifest): string => inventory.sourceOf(each).file?.replaceAll('\\', '/') ?? '';
  const [setting, path] = [settings.find(isActive), pathOf(object)];
  const isForLogins = /(^|\/)etc\/(environment|profile|sysconfig\/proxy|.*\.env$)/.test(path) && !serviceOf(path);
  if (!setting || object.kind !== TEXT_FILE || !isForLogins) return [];
  const files = [TEXT_FILE, NO_KIND].flatMap((type) => inventory.beside(type, object));
  const readsThisFile = (line: string): boolean =>
    line.startsWith('EnvironmentFile') && line.trim().endsWith(`/${posix.basename(path)}`);
  const givesProxy = (file: Manifest): boolean => {
    const text = stringAt(file, ['content']) ?? JSON.stringify(file);
    return proxySettingIn(text, 'any') !== undefined || text.split('\n').some(readsThisFile);
  };
  return Object.entries(SERVICES).flatMap(([id, { name, own, takesItFrom, ...service }]) => {
    if (!files.some((file) => service.files.test(pathOf(file)))) return [];
    if (files.some((file) => own.test(pathOf(file)) && givesProxy(file))) return [];
    const message = `${name} is on this machine and has no proxy of its own. Services do not read this file, so it pulls images without the proxy.`;
    const [fix, { place }] = [`Set the variables in ${takesItFrom}.`, setting];
    return { id: 'service-without-proxy', data: { service: id }, severity: 'warning', message, fix, place };
  });
}
