import { kindOf, POD_SPEC } from '../../core/documents';
import { numberAt, sameJson, valueAt } from '../../core/values';
import { type Comparison, type Effect, evaluateAll, routeId } from '../../model';
import { AT_ADMISSION, changesCertificates } from '../../model/reading';
import { isProviderObject, providerOf } from '../cluster-api/management/providers';
import type { Container, WorkloadTopology } from './read';

const RESTART: Effect = { impact: 'restarts-pods', reason: 'The pod template changes, so the pods restart.' };
const ON_NEW: Effect = {
  impact: 'not-delivered',
  reason: 'Running pods stay as they are, and only new ones get the change.',
};

const NOT_RUNNING: Readonly<Record<string, Effect>> = {
  Job: {
    impact: 'refused',
    reason: 'spec.template cannot change: the API server refuses it on a Job. Delete the Job and create it again.',
  },
  CronJob: { impact: 'none', reason: 'Only the jobs that start from now on get the change.' },
  BuildConfig: { impact: 'none', reason: 'Only the builds that start from now on get the change.' },
  ReplicaSet: ON_NEW,
  ReplicationController: ON_NEW,
};

/** What the input shows of the variables and the CAs that a container takes from other objects. */
function valuesRead({ name, object, environment, mounts }: Container): [key: string, value: string][] {
  const variables = [...environment.variables].filter(([, { place }]) => place.object !== object);
  const files = mounts.flatMap(({ path, files }) =>
    [...files].map(([file, { pem }]) => [`${path}/${file}`, pem] as const),
  );
  return [...variables, ...files].flatMap(([key, read]) =>
    read?.value === undefined ? [] : [[`${name} ${key}`, read.value]],
  );
}

function hiddenCount({ containers }: WorkloadTopology): number {
  return containers.flatMap(({ environment: { gaps, variables }, mounts }) => [
    ...gaps,
    ...[...variables.values()].filter(({ value }) => value === undefined),
    ...mounts.filter(({ files }) => ![...files.values()].some(({ pem }) => pem)),
  ]).length;
}

/** A new cluster concerns a controller that has not changed. With this effect, `diff` shows what its list misses. */
function leftBehind(before: WorkloadTopology, after: WorkloadTopology): Effect[] {
  if (!providerOf(after.object)) return [];
  const [old = [], next = []] = [before, after].map((topology) =>
    evaluateAll(topology).flatMap(({ verdict, route }) => (verdict === 'wrong' ? routeId(route) : [])),
  );
  const reason =
    'The controller does not change, but its NO_PROXY does not cover everything that it must now connect to.';
  return next.some((id) => !old.includes(id)) ? [{ impact: 'none', reason }] : [];
}

export function workloadEffects(comparison: Comparison<WorkloadTopology>): Effect[] {
  const { before, after, fields, parts } = comparison;
  if (after.actsAtAdmission) {
    const changed = [
      ...fields.take('spec.variables', 'spec.mutations', 'spec.matchConditions'),
      ...parts.flatMap((part) => part.take('data')),
    ];
    return changed.length > 0 ? [AT_ADMISSION] : [];
  }
  const effects = templateEffects(comparison);
  const [old, next] = [before, after].map(
    ({ policy, containers }) => policy && containers.map(({ object, path }) => valueAt(object, path)),
  );
  const isStale = !sameJson(old ?? [], next ?? []) || (after.policy && changesCertificates(before, after));
  if (!isStale || effects.some(({ impact }) => impact !== 'not-delivered')) return effects;
  return [kindOf(after.object) === 'CronJob' ? (NOT_RUNNING.CronJob ?? AT_ADMISSION) : AT_ADMISSION];
}

function templateEffects({ before, after, fields }: Comparison<WorkloadTopology>): Effect[] {
  const [had = 1, has = 1] = [before, after].map(({ object }) => numberAt(object, ['spec', 'replicas']));
  if (has >= had) fields.take('spec.replicas');
  const kind = kindOf(after.object);
  // A bare spec has no template, and what its owner does with a change is not known.
  if (kind === POD_SPEC) return [];
  const patches = isProviderObject(after.object) ? ['spec.patches'] : [];
  if (kind === 'Pod') {
    const ofContainers = (key: string): string[] => [`spec.containers.*.${key}`, `spec.initContainers.*.${key}`];
    // Admission adds a volume for the service account's token.
    const volumes = ['spec.volumes', ...ofContainers('volumeMounts')].flatMap((field) => fields.takeBelow(field));
    const fixed = [...volumes, ...fields.take(...['env', 'envFrom'].flatMap(ofContainers))];
    const reason =
      "A Pod's variables and volumes cannot change: the API server refuses it. Delete the Pod and create it again.";
    if (fixed.length > 0) return [{ impact: 'refused', reason }];
  } else if (fields.take(after.layout.template.map(String), ...patches).length > 0) {
    const onDelete = valueAt(after.object, ['spec', 'updateStrategy', 'type']) === 'OnDelete';
    return [onDelete ? ON_NEW : (NOT_RUNNING[kind] ?? RESTART)];
  }
  const old = new Map(before.containers.flatMap(valuesRead));
  const next = new Map(after.containers.flatMap(valuesRead));
  // A key that comes or goes counts only where both sides show the same objects.
  const isShownAlike = hiddenCount(before) === hiddenCount(after);
  const isStale = [...old.keys(), ...next.keys()].some(
    (key) => old.get(key) !== next.get(key) && (isShownAlike || (old.has(key) && next.has(key))),
  );
  const reason =
    'A ConfigMap or Secret changes under its old name, so running pods keep what they read at their start. Restart them.';
  return isStale
    ? [NOT_RUNNING[kind]?.impact === 'none' ? NOT_RUNNING[kind] : { impact: 'not-delivered', reason }]
    : leftBehind(before, after);
}
