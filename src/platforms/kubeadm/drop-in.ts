/** Writes one unit's proxy variables, and keeps a login where only root can read it. */
import { preventPruning } from '../../core/annotations';
import { shortHash } from '../../core/hash';
import { type Manifest, manifest, nameOf, namespaceOf } from '../../core/manifest';
import { withUserinfo } from '../../core/proxy-url';
import { withVariables } from '../../core/systemd';
import { proxyVariables, type ProxyValues } from '../../core/variables';
import { fromSecret, putFile, type Step } from './step';

const ENVIRONMENT_FILE = '/etc/cdk8s-noproxy/proxy.env';
const ENVIRONMENT_KEY = 'proxy.env';
const SECRET_KEY = 'http-proxy.conf';

/** The name's hash leaves the login out, so that it gives no password away. */
function dropInSecret(step: Step, base: string, values: Required<ProxyValues>): Manifest {
  const { subject, request } = step;
  const anonymous = {
    ...values,
    httpProxy: withUserinfo(values.httpProxy, undefined),
    httpsProxy: withUserinfo(values.httpsProxy, undefined),
  };
  const name = `${nameOf(subject.object)}-proxy-${shortHash(withVariables(base, proxyVariables(anonymous)))}`;
  // A placeholder is filled in later, and the user's tool must then double each %.
  const stringData = { [SECRET_KEY]: withVariables(base, proxyVariables(values)) };
  const secret = manifest('v1', 'Secret', name, namespaceOf(subject.object), { type: 'Opaque', stringData });
  if (request.preventPruning) preventPruning(secret);
  return secret;
}

export function writeDropIn(step: Step, unit: string, values: Required<ProxyValues>): void {
  const { credentials } = step.request;
  const files = step.machines.units.find(({ name }) => name === unit)?.files ?? [];
  const last = files.findLast(({ path }) => path.endsWith('.conf'));
  const path = last?.path ?? `/etc/systemd/system/${unit}.service.d/http-proxy.conf`;
  const base = last?.content?.value ?? '';
  if (credentials?.kind === 'secret') {
    putFile(step.machines, ENVIRONMENT_FILE, fromSecret(credentials.secretName, ENVIRONMENT_KEY));
    const content = withVariables(base, proxyVariables({ noProxy: values.noProxy }), [
      `EnvironmentFile=${ENVIRONMENT_FILE}`,
    ]);
    putFile(step.machines, path, { content });
  } else if (credentials) {
    const secret = dropInSecret(step, base, values);
    step.objects.push(secret);
    putFile(step.machines, path, fromSecret(nameOf(secret), SECRET_KEY));
  } else {
    putFile(step.machines, path, { content: withVariables(base, proxyVariables(values)) });
  }
}
