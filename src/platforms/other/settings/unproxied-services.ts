/** A machine has a proxy for its logins, and the service that pulls its images has none. */
import { posix } from 'node:path';
import { type Manifest, NO_KIND, type Problem, TEXT_FILE } from '../../../core/documents';
import { proxySettingIn } from '../../../core/environment';
import { stringAt } from '../../../core/values';
import { isActive, type RuleContext, type Topology } from '../../../model';
import { serviceOf } from './host-files';

interface Service {
  /** The files that show it to be there. */
  readonly files: RegExp;
  /** Those that can give it a proxy. */
  readonly own: RegExp;
  readonly name: string;
  readonly takesItFrom: string;
}

const SERVICES: readonly Service[] = [
  {
    name: 'RKE2',
    files: /etc\/rancher\/rke2\/config\.yaml$|\/rke2-\w+\.service$/,
    own: /rke2-(server|agent)/,
    takesItFrom: '/etc/default/rke2-server, or rke2-agent',
  },
  {
    name: 'k3s',
    files: /etc\/rancher\/k3s\/config\.yaml$|\/k3s(-agent)?\.service$/,
    own: /k3s(-agent)?(\.service|$)/,
    takesItFrom: '/etc/systemd/system/k3s.service.env, or k3s-agent.service.env',
  },
  { name: "MicroK8s's containerd", files: /args\/containerd-env$/, own: /containerd/, takesItFrom: 'containerd-env' },
  {
    name: 'The Docker daemon',
    files: /etc\/docker\/daemon\.json$/,
    own: /docker(\.service|\/daemon\.json|$)/,
    takesItFrom: 'a drop-in of docker.service, or daemon.json',
  },
  {
    name: 'containerd',
    files: /\/containerd\.service(\.d\/[^/]+)?$/,
    own: /containerd/,
    takesItFrom: 'a drop-in of containerd.service',
  },
];

export const SERVICE_FILES = new RegExp(SERVICES.map(({ files }) => files.source).join('|'));

export function unproxiedServices({ object, settings }: Topology, { inventory }: RuleContext): Problem[] {
  const pathOf = (each: Manifest): string => inventory.sourceOf(each).file?.replaceAll('\\', '/') ?? '';
  const [setting] = settings.filter(isActive);
  if (
    !setting ||
    object.kind !== TEXT_FILE ||
    !/(^|\/)etc\/(environment|profile|sysconfig\/proxy|.*\.env$)/.test(pathOf(object)) ||
    serviceOf(pathOf(object))
  )
    return [];
  const files = [TEXT_FILE, NO_KIND].flatMap((type) => inventory.beside(type, object));
  const givesProxy = (file: Manifest): boolean => {
    const text = stringAt(file, ['content']) ?? JSON.stringify(file);
    return (
      proxySettingIn(text, 'any') !== undefined ||
      text
        .split('\n')
        .some(
          (line) => line.startsWith('EnvironmentFile') && line.trim().endsWith(`/${posix.basename(pathOf(object))}`),
        )
    );
  };
  const without = SERVICES.filter(
    (service) =>
      files.some((file) => service.files.test(pathOf(file))) &&
      !files.some((file) => service.own.test(pathOf(file)) && givesProxy(file)),
  );
  return without.map(({ name, takesItFrom }) => ({
    id: 'service-without-proxy',
    data: { service: name },
    severity: 'warning',
    message: `${name} is on this machine and has no proxy of its own. A service does not read this file, so its pulls go direct.`,
    fix: `Set the variables in ${takesItFrom}.`,
    place: setting.place,
  }));
}
