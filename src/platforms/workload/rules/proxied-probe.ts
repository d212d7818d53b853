import type { Problem } from '../../../core/documents';
import { parseCidr } from '../../../core/network';
import { hasPlaceholder, listAt } from '../../../core/values';
import type { Rule } from '../../../model';
import { type ClientId, CLIENTS } from '../../../model/clients';
import { commaSeparated } from '../../../model/clients/model';
import { firstSet, listVariable } from '../../../model/reading';
import { HANDLERS } from '../pods';
import type { Container, WorkloadTopology } from '../read';

/** The ways in which a script asks for its pod's own address or name. */
const OWN_ADDRESS = /\b(https?):\/\/(?:\$\(hostname\b|`hostname\b|\$[{(]?(?:\w*POD_IP|HOSTNAME)\b)/;

/** What a command sends to the proxy, of that which only its own pod can answer. */
function proxiedTarget(command: string, client: ClientId, { environment }: Container): string | undefined {
  const list = environment.variables.get(listVariable(environment, client) ?? '');
  const isProxied = (scheme: string): unknown =>
    firstSet(environment, CLIENTS[client].variables[scheme === 'https' ? 'https' : 'http']);
  if (list ? list.value === undefined || hasPlaceholder(list.value) : environment.partial) return undefined;
  const text = list?.value ?? '';
  const [, scheme] = OWN_ADDRESS.exec(command) ?? [];
  const hasRange = commaSeparated(text).some(
    (entry) => entry === '*' || (parseCidr(entry) && !entry.startsWith('127.')),
  );
  if (scheme && isProxied(scheme) && !hasRange) return "the pod's own address";
  const [, given = 'http', host] = /(?:(https?):\/\/|\s)(localhost|127\.0\.0\.1|0\.0\.0\.0)\b/.exec(command) ?? [];
  return host && isProxied(given) && CLIENTS[client].compile(text)({ scheme: given, host }).route === 'proxy'
    ? host
    : undefined;
}

export const proxiedProbe: Rule<WorkloadTopology> = {
  id: 'proxied-probe',
  summary: "A probe or a hook runs curl or wget on its own pod. Unlike an httpGet probe, it has the container's proxy.",
  remedy: "Use an httpGet probe, or pass --noproxy '*' to curl and -Y off to wget.",
  check: ({ object, containers }) =>
    containers.flatMap((container) =>
      HANDLERS.flatMap((handler): Problem[] => {
        const path = [...container.path, ...handler, 'exec', 'command'];
        const command = container.settings.length > 0 ? listAt(object, path).join(' ') : '';
        const client = (['curl', 'wget'] as const).find((name) => new RegExp(`(^|[\\s/;&|(])${name} `).test(command));
        if (!client || /--no-?proxy\b|-Y ?off|--unix-socket|_proxy=|\bunset /i.test(command)) return [];
        const target = proxiedTarget(command, client, container);
        const message = `The ${handler.at(-1)} of ${container.label} runs ${client}, which sends its call to ${target} through the proxy, so it fails.`;
        return target ? [{ severity: 'warning', message, fix: proxiedProbe.remedy, place: { object, path } }] : [];
      }),
    ),
};
