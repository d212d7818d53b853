import { kindOf, POD_SPEC } from '../../core/documents';
import { numberAt, sameJson, valueAt } from '../../core/values';
import type { Comparison, Effect } from '../../model';
import type { Container, WorkloadTopology } from './read';

const RESTART: Effect = { impact: 'restarts-pods', reason: 'The pod template changes, so the pods restart.' };
const ON_NEW: Effect = { impact: 'none', reason: 'Running pods stay as they are, and only new ones get the change.' };

const NOT_RUNNING: Readonly<Record<string, Effect>> = {
  Job: {
    impact: 'refused',
    reason: 'spec.template cannot change: the API server refuses it on a Job. Delete the Job and make it again.',
  },
  CronJob: { impact: 'none', reason: 'Only the jobs that start from now on get the change.' },
  BuildConfig: { impact: 'none', reason: 'Only the builds that start from now on get the change.' },
  ReplicaSet: ON_NEW,
  ReplicationController: ON_NEW,
};

export function workloadEffects({ before, after, fields }: Comparison<WorkloadTopology>): Effect[] {
  const [had = 1, has = 1] = [before, after].map(({ object }) => numberAt(object, ['spec', 'replicas']));
  if (has >= had) fields.take('spec.replicas');
  const kind = kindOf(after.object);
  // A bare spec has no template, and what its owner does with a change is not known.
  if (kind === POD_SPEC) return [];
  const differs = (read: (topology: WorkloadTopology) => unknown): boolean => !sameJson(read(before), read(after));
  if (kind === 'Pod') {
    const fixed = ({ object, containers }: WorkloadTopology): unknown => [
      valueAt(object, ['spec', 'volumes']),
      containers.map(({ path }) => ['env', 'envFrom', 'volumeMounts'].map((key) => valueAt(object, [...path, key]))),
    ];
    const reason =
      "A Pod's variables and volumes cannot change: the API server refuses it. Delete the Pod and make it again.";
    if (differs(fixed)) return [{ impact: 'refused', reason }];
  } else if (fields.take(after.layout.template.map(String)).length > 0) {
    const onDelete = valueAt(after.object, ['spec', 'updateStrategy', 'type']) === 'OnDelete';
    return [onDelete ? ON_NEW : (NOT_RUNNING[kind] ?? RESTART)];
  }
  const takenFromObjects = ({ environment, mounts }: Container): unknown => [
    [...environment.variables].map(([name, { value }]) => [name, value]),
    mounts.map(({ files }) => [...files.values()].map(({ pem }) => pem?.value)),
  ];
  if (!differs(({ containers }) => containers.map(takenFromObjects))) return [];
  const reason =
    'A ConfigMap or Secret changes under its old name, so running pods keep what they read at their start.';
  return [{ impact: 'none', reason }];
}
