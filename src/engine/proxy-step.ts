/** The audit that follows the proxy step, in a cluster construct and in `ClusterProxy` alike. */
import { createInventory, type Manifest, refOf } from '../core/documents';
import { isProxied, lazyList, type NoProxyList, type Subject } from '../model';
import { type ClusterKind, type CommonProps, type Notice, type ProxyRequest, refusal } from '../writing';
import { diagnose } from './check';
import { explainEntries } from './explain';
import { fromDiagnoses, fromNotices, passwordReport, type Report } from './report';

/** No rule can miss what is not there, so this is held against the props. */
function lostSettings(subject: Subject, request: ProxyRequest): Notice[] {
  const fix = 'Remove the patch or override that takes it out.';
  if (!isProxied(subject))
    return [refusal(['proxy'], 'The final manifests hold no proxy, so the nodes cannot pull images.', fix)];
  const wantsCa = request.certificates.length > 0 || request.existingCaName !== undefined;
  return wantsCa && subject.trust.length === 0
    ? [refusal(['proxy', 'trustedCa'], "The final manifests do not trust the proxy's CA.", fix)]
    : [];
}

/** The user's own entries stand in no manifest, but a pinned or patched list has to cover them too. */
function withOwnRoutes(subject: Subject, { ownRoutes }: ProxyRequest): Subject {
  return {
    ...subject,
    settings: subject.settings.map((setting) => ({ ...setting, routes: [...setting.routes, ...ownRoutes] })),
  };
}

interface Audit {
  readonly subjects: readonly Subject[];
  readonly reports: Report[];
}

/** Runs the rules on finished objects. `input` are the props as the user wrote them, for their paths. */
export function auditClusters(
  kind: ClusterKind,
  objects: readonly Manifest[],
  props: CommonProps,
  request: ProxyRequest | undefined,
  input: unknown = props,
): Audit {
  const inventory = createInventory(objects);
  const subjects = kind.platform.read(inventory, {});
  const checked = request ? subjects.map((subject) => withOwnRoutes(subject, request)) : subjects;
  const own = subjects.flatMap((subject) => {
    const ref = refOf(subject.object);
    return request
      ? [
          ...passwordReport(request, ref, props.acknowledge),
          ...fromNotices(lostSettings(subject, request), ref, undefined),
        ]
      : [];
  });
  const diagnoses = diagnose(checked, inventory, { generating: true });
  return {
    subjects,
    reports: [...own, ...fromDiagnoses(diagnoses, { ...props, network: (input as CommonProps).network }, kind)],
  };
}

export function listOf(subject: Subject | undefined, request: ProxyRequest | undefined): NoProxyList {
  const text = subject?.settings[0]?.noProxy.text ?? '';
  return lazyList(text, () =>
    explainEntries(text, [...(subject?.routes ?? []), ...(request?.ownRoutes ?? [])], subject),
  );
}
