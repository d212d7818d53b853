/** Hooks of Helm and Argo CD, which may run while the other objects of their release are not there. */
import { annotate, annotationItems, annotationsOf, kindOf, type Manifest, nameOf } from '../../core/documents';
import { canonicalJson, mapAt, shortHash } from '../../core/values';

const WAVE = 'argocd.argoproj.io/sync-wave';
const WEIGHT = 'helm.sh/hook-weight';
const PHASE = 'argocd.argoproj.io/hook';

/** `early` are the events before a release's objects are made or renamed, and after they are gone. */
const TOOLS = [
  {
    hook: 'helm.sh/hook',
    order: WEIGHT,
    first: 'pre-install',
    early: ['pre-install', 'pre-upgrade', 'pre-rollback', 'post-delete'],
    policy: ['helm.sh/hook-delete-policy', 'before-hook-creation', 'hook-succeeded'],
  },
  {
    hook: PHASE,
    order: WAVE,
    first: 'PreSync',
    early: ['PreSync', 'SyncFail', 'PostDelete'],
    policy: ['argocd.argoproj.io/hook-delete-policy', 'BeforeHookCreation', 'HookSucceeded'],
  },
] as const;

function eventsOf(object: Manifest, key: string): string[] {
  return annotationItems(object, key).map(({ value }) => value);
}

/**
 * Both tools pass over what is no whole number. Argo CD then takes Helm's weight for the wave, of any object: Wave in
 * gitops-engine's pkg/sync/syncwaves/waves.go. Only a negative weight matters, as what is before 0 is before the others too.
 */
function orderOf(object: Manifest, key: string): number {
  const text = String(annotationsOf(object)[key]);
  if (/^[-+]?\d+$/.test(text)) return Number(text);
  return key === WAVE ? Math.min(0, orderOf(object, WEIGHT)) : 0;
}

export function isHook(object: Manifest): boolean {
  return TOOLS.some(({ hook }) => eventsOf(object, hook).length > 0);
}

/** The event at which it runs before anything else of its release has ever been made. */
export function firstEventOf(object: Manifest): string | undefined {
  return TOOLS.find(({ hook, first }) => eventsOf(object, hook).includes(first))?.first;
}

/** What makes an object be created just before a hook, at each of its events. */
function annotationsBefore(workload: Manifest): Record<string, string> {
  // Neither tool waits for any other kind to end, so it may need its objects for longer.
  const ends = ['Job', 'Pod'].includes(kindOf(workload));
  return Object.fromEntries(
    TOOLS.flatMap(({ hook, order, policy: [key, replaced, removed] }): [string, string][] => {
      const events = eventsOf(workload, hook);
      const earlier: [string, string] = [order, String(orderOf(workload, order) - 1)];
      if (events.length === 0) return order in annotationsOf(workload) ? [earlier] : [];
      return [[hook, events.join(',')], earlier, [key, ends ? `${replaced},${removed}` : replaced]];
    }),
  );
}

/** A generated object, so that it is there when a workload starts: a copy for an early hook, or in the workload's wave. */
export function inTimeFor(workload: Manifest, object: Manifest): Manifest {
  if (TOOLS.some(({ hook, early }) => early.some((event) => eventsOf(workload, hook).includes(event)))) {
    const annotations = annotationsBefore(workload);
    const name = `${nameOf(object)}-hook-${shortHash(canonicalJson(annotations))}`;
    return { ...object, metadata: { ...mapAt(object, ['metadata']), name, annotations } };
  }
  // Argo CD starts a wave only once the one before is healthy.
  const isOfSync = !isHook(workload) || eventsOf(workload, PHASE).includes('Sync') || WAVE in annotationsOf(workload);
  if (isOfSync && orderOf(workload, WAVE) < 0) annotate(object, WAVE, String(orderOf(workload, WAVE)));
  return object;
}

/**
 * Moves a Namespace that is itself a hook ahead of a hook's copy that goes into it. Helm orders hooks of one weight by
 * their names and not by their kinds: hookByWeight in pkg/action/hooks.go.
 */
export function putAhead(namespace: Manifest, copy: Manifest): void {
  if (!isHook(namespace) || !isHook(copy)) return;
  for (const { order } of TOOLS)
    if (order in annotationsOf(copy) && orderOf(namespace, order) >= orderOf(copy, order))
      annotate(namespace, order, String(orderOf(copy, order) - 1));
}

/** Of the versions of one object that several workloads need, the one for the first of them. */
export function earliest(versions: readonly Manifest[]): Manifest | undefined {
  return versions.toSorted((a, b) => orderOf(a, WAVE) - orderOf(b, WAVE))[0];
}
