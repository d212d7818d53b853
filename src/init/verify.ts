import { CaBundle } from '../core/certificates';
import { errorsIn } from '../core/documents';
import { CorporateProxy, type CorporateProxyProps } from '../core/props/corporate-proxy';
import { InputError, withoutNulls } from '../core/values';
import { generateCluster } from '../generate/cluster';
import { CLUSTER_KINDS, type ClusterKindName } from '../platforms/generators';
import type { Answers } from './answers';
import type { TemplateName } from './questions';

const KINDS: Partial<Record<TemplateName, ClusterKindName>> = {
  'hosted-cluster': 'HostedCluster',
  vks: 'VksCluster',
  kubeadm: 'KubeadmCluster',
};

/** Answers that are right one by one may still clash with each other, or with an example. A starter must synthesize. */
export function verifyAnswers(template: TemplateName, answers: Answers): void {
  const kind = KINDS[template];
  if (!kind) return;
  const { name, httpProxy, httpsProxy, noProxy, ca, login, apiHost, managementAppsDomain, ...network } =
    Object.fromEntries(Object.entries(answers).map(([key, { value }]) => [key, value]));
  if (login === 'secret' && kind !== 'KubeadmCluster')
    throw new InputError(`--login: No field of a ${kind} refers to a Secret, so nothing was written. Use placeholder.`);
  const proxy = new CorporateProxy(
    withoutNulls({ httpProxy, httpsProxy, noProxy, trustedCa: ca && CaBundle.fromPem(ca) }) as CorporateProxyProps,
  );
  const own = { name, proxy, network, managementAppsDomain, apiServer: apiHost && { host: apiHost } };
  const { diagnostics } = generateCluster(kind, withoutNulls({ ...CLUSTER_KINDS[kind].fallbackProps, ...own }));
  const lines = errorsIn(diagnostics).map(({ message, fix }) => `\n  - ${message} ${fix}`);
  if (lines.length > 0)
    throw new InputError(`These answers do not work together, so nothing was written:${lines.join('')}`);
}
