/** Writes one unit's proxy variables, and keeps a login where only root can read it. */
import { manifest, nameOf, namespaceOf } from '../../../core/documents';
import {
  ENVIRONMENT_FILE,
  type ProxyValues,
  proxyVariables,
  variableLines,
  withVariables,
} from '../../../core/environment';
import { withUserinfo } from '../../../core/network';
import { type Json, shortHash } from '../../../core/values';
import { preventPruning } from '../../../model/writing';
import { fromSecret, putFile, type Step } from './step';

const ENVIRONMENT_KEY = 'proxy.env';
const SECRET_KEY = 'http-proxy.conf';
const ENVIRONMENT_LINE = `EnvironmentFile=${ENVIRONMENT_FILE}`;

type Values = Required<ProxyValues>;

/** Returns the file's source. The name's hash leaves the login out, so that it gives no password away. */
function inSecret(step: Step, key: string, values: Values, textOf: (values: Values) => string): Json {
  const { topology, request } = step;
  const anonymous = {
    ...values,
    httpProxy: withUserinfo(values.httpProxy, undefined),
    httpsProxy: withUserinfo(values.httpsProxy, undefined),
  };
  const name = `${nameOf(topology.object)}-proxy-${shortHash(textOf(anonymous))}`;
  const stringData = { [key]: textOf(values) };
  const secret = manifest('v1', 'Secret', name, namespaceOf(topology.object), { type: 'Opaque', stringData });
  if (request.preventPruning) preventPruning(secret, true);
  step.objects.push(secret);
  return fromSecret(name, key);
}

function environmentFile({ httpProxy, httpsProxy }: Values): string {
  return variableLines({ httpProxy, httpsProxy }, (name, value) => `${name}=${value}`);
}

/** systemd shows a unit's Environment= lines to every user, whatever the file's mode, but not an environment file. */
export function writeDropIn(step: Step, unit: string, values: Values): void {
  const { machines, request } = step;
  const { credentials } = request;
  const files = machines.units.find(({ name }) => name === unit)?.files ?? [];
  const last = files.findLast(({ path }) => path.endsWith('.conf'));
  const path = last?.path ?? `/etc/systemd/system/${unit}.service.d/http-proxy.conf`;
  const base = last?.content?.value.replace(ENVIRONMENT_LINE, '') ?? '';
  const whole = (own: Values): string => withVariables(base, proxyVariables(own));
  const listOnly = ({ noProxy }: Values): string =>
    withVariables(base, proxyVariables({ noProxy }), [ENVIRONMENT_LINE]);

  if (!credentials) return putFile(machines, path, { content: whole(values) });
  if (credentials.kind === 'secret') {
    putFile(machines, ENVIRONMENT_FILE, fromSecret(credentials.secretName, ENVIRONMENT_KEY));
    return putFile(machines, path, { content: listOnly(values) });
  }

  putFile(machines, ENVIRONMENT_FILE, inSecret(step, ENVIRONMENT_KEY, values, environmentFile));
  // The other lines of a drop-in that the user keeps in a Secret stay in one.
  const isSecret = last?.key !== undefined;
  putFile(machines, path, isSecret ? inSecret(step, SECRET_KEY, values, listOnly) : { content: listOnly(values) });
}
