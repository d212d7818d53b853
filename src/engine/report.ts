/** Findings in the terms of props. */
import type { Finding, ObjectRef, Place, Severity } from '../core/documents';
import { parseEntries, parseRange } from '../core/network';
import { propsError } from '../core/props/parse-props';
import { formatPath, listAt, type Path, type PropFault, sameJson, startsWith, uniqueBy, valueAt } from '../core/values';
import type { ClusterKind, Notice, ProxyRequest } from '../writing';
import { type Diagnosis, toFinding } from './check';

export interface Report extends PropFault {
  readonly rule: string;
  readonly severity: Severity;
  readonly object: ObjectRef;
  readonly path?: string;
}

type Reasons = Readonly<Record<string, string>> | undefined;

function isAt(place: Place, other: Place | undefined): boolean {
  return place.object === other?.object && sameJson(place.path, other.path);
}

function listProp({ text }: Place, props: unknown): Path {
  if (valueAt(props, ['pinnedNoProxy']) !== undefined) return ['pinnedNoProxy'];
  const additional = parseEntries(listAt(props, ['additionalNoProxy']).map(String));
  return text !== undefined && additional.includes(text) ? ['additionalNoProxy'] : ['proxy', 'noProxy'];
}

/** The prop that a place in the manifests came from. */
function propOf({ place, topology, prop }: Diagnosis, props: unknown, kind: ClusterKind | undefined): Path {
  if (prop) return prop;
  const network = topology.networks.find((each) => each.place === place);
  if (network) {
    const given = listAt(props, ['network', network.role]);
    const index = given.findIndex((cidr) => parseRange(String(cidr))?.text === network.cidr.text);
    return ['network', network.role, ...(index < 0 ? [] : [index])];
  }
  if (isAt(place, topology.apiHost?.place)) return ['apiServer', 'host'];
  if (topology.trust.some(({ pem }) => isAt(place, pem?.place)))
    return valueAt(props, ['proxy', 'trustedCa']) || !valueAt(props, ['additionalTrustedCa'])
      ? ['proxy', 'trustedCa']
      : ['additionalTrustedCa'];
  for (const { httpProxy, httpsProxy, noProxy } of topology.settings) {
    if (place === httpProxy?.place) return ['proxy', 'httpProxy'];
    if (place === httpsProxy?.place) return ['proxy', 'httpsProxy'];
    if (place.object === noProxy.place.object && startsWith(place.path, noProxy.place.path))
      return listProp(place, props);
  }
  const field = formatPath(place.path);
  return kind?.propsByField.find(([prefix]) => field.startsWith(prefix))?.[1] ?? [];
}

/** An endpoint that cannot be derived is the commonest outage, so no reason lets it through. */
function isReported({ acknowledged, rule, prop }: Diagnosis): boolean {
  return !acknowledged || (rule === 'unknown-destination' && prop?.[0] === 'apiServer');
}

export function fromDiagnoses(diagnoses: readonly Diagnosis[], props: unknown, kind?: ClusterKind): Report[] {
  return diagnoses
    .filter(isReported)
    .map((diagnosis) => ({ ...toFinding(diagnosis), prop: propOf(diagnosis, props, kind) }));
}

export function fromNotices(notices: readonly Notice[], object: ObjectRef, reasons: Reasons): Report[] {
  return notices
    .filter(({ rule }) => rule === 'invalid-prop' || !reasons?.[rule])
    .map((notice) => ({ ...notice, object }));
}

export function fromFaults(faults: readonly PropFault[], object: ObjectRef): Report[] {
  return faults.map((fault) => ({ ...fault, rule: 'invalid-prop', severity: 'error', object }));
}

/** The output goes into Git, where a Secret hides no more than any other object. */
export function passwordReport(request: ProxyRequest, object: ObjectRef, reasons: Reasons): Report[] {
  const rule = 'exposed-credentials';
  if (request.credentials?.kind !== 'password' || reasons?.[rule]) return [];
  const message = "The proxy's password would be written into the manifests, which usually go into Git.";
  const fix = `Use { secretName } or { placeholder }. If the output is encrypted or never stored, set acknowledge: { '${rule}': 'the reason' }.`;
  return [{ rule, severity: 'error', message, fix, object, prop: ['proxy', 'credentials'] }];
}

/** Without the repeats that one prop causes in several places or rules, and without the auditor's milder word on a refused password. */
export function distinct(reports: readonly Report[]): Report[] {
  return uniqueBy(reports, ({ rule, prop, message }) =>
    rule === 'exposed-credentials' ? rule : `${formatPath(prop)} ${message}`,
  );
}

export function errorsIn(reports: readonly Report[]): Report[] {
  return reports.filter(({ severity }) => severity === 'error');
}

export function throwErrors(owner: string, reports: readonly Report[]): void {
  const errors = errorsIn(reports);
  if (errors.length > 0) throw propsError(owner, errors);
}

export function toPublic({ rule, severity, message, fix, object, path, prop }: Report): Finding {
  return {
    rule,
    severity,
    message,
    fix,
    object,
    ...(path && { path }),
    ...(prop.length > 0 && { prop: formatPath(prop) }),
  };
}
