/** Argo CD's chart. Its components reach each other by gRPC, which takes the proxy, at bare names (common/common.go). */
import { ancestorsOf } from '../../core/documents';
import { host } from '../../core/network';
import { valueAt } from '../../core/values';
import { type Consumer, type Platform, routesTo } from '../../model';
import { asGeneric } from '../../model/reading';

/** Those whose variables reach a caller of the repository server. */
const CALLERS = ['global', 'controller', 'server', 'applicationSet', 'notifications'];

const consumer: Consumer = ({ audience, place, noProxy, httpsProxy }) => {
  const isCaller = ancestorsOf(place).some(
    ({ key, value }) => CALLERS.includes(String(key)) && valueAt(value, ['repoServer']) !== undefined,
  );
  // A release's name may stand before the Service's. The operator's own object has `repo`, and uses full names.
  if (audience !== 'pods' || !httpsProxy || !isCaller || /repo-server/.test(noProxy.text)) return undefined;
  const call = {
    from: "Argo CD's components",
    purpose: 'named-host',
    to: 'their repository server',
    otherwise: 'no application syncs',
  };
  const byName = routesTo([host('argocd-repo-server', 8081)], { ...call, severity: 'warning', mayBePublic: true });
  return { alsoDials: asGeneric(byName) };
};

export const argoCd: Platform = {
  id: 'argo-cd',
  formats: [
    {
      name: "Argo CD's Helm values, if they have the key `repoServer`",
      judged: 'the bare name of the repository server',
      notJudged: 'its other components',
    },
  ],
  readers: {},
  consumer,
};
