/** The labels, annotations and sync wave that a user asks for on the objects that are written. */
import { annotate, annotation, ANNOTATION_PREFIX, kindOf, type Manifest } from '../../core/documents';
import { type Json, mapAt, sameJson, setAt, valueAt, withoutNulls } from '../../core/values';
import { FLUX_PRUNE, preventPruning, SYNC_OPTIONS } from './pruning';

const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

export interface MetadataProps {
  readonly metadata?: { readonly labels?: Json; readonly annotations?: Readonly<Record<string, string>> };
  readonly syncWave?: number;
}

/** Argo CD keeps many options in one annotation, so a new value must not take `Prune=false` away. */
export function mergedOptions(current: unknown, given: string): string {
  if (typeof current !== 'string' || typeof given !== 'string') return given;
  const nameOf = (option: string): string => option.replace(/=.*/, '').trim();
  const own = given.split(',').filter(nameOf);
  return [...own, ...current.split(',').filter((option) => !own.map(nameOf).includes(nameOf(option)))].join(',');
}

/** What a cluster refers to comes one wave before it, and its pools one after. The object's own values stay. */
export function applyMetadata(object: Manifest, { metadata = {}, syncWave }: MetadataProps, poolKind?: string): void {
  if (syncWave !== undefined && !annotation(object, SYNC_WAVE)) {
    const step = ['ConfigMap', 'Secret', 'Role'].includes(kindOf(object)) ? -1 : Number(object.kind === poolKind);
    annotate(object, SYNC_WAVE, String(syncWave + step));
  }
  for (const part of ['labels', 'annotations'] as const) {
    for (const [key, given] of Object.entries(metadata[part] ?? {})) {
      const own = mapAt(object, ['metadata', part])[key];
      const value = key === SYNC_OPTIONS ? mergedOptions(own, String(given)) : (own ?? given);
      setAt(object, ['metadata', part, key], value);
    }
  }
}

const isOurs = (key: string): boolean => key.startsWith(ANNOTATION_PREFIX) || key === FLUX_PRUNE;

/**
 * One object for two that several clusters write, each with its own `metadata`: it has what they agree on, and the
 * earlier wave. Nothing, if they differ in more than that.
 */
export function sharedBetween(a: Manifest, b: Manifest): Manifest | undefined {
  /** With the labels and annotations that both have, and our own, which are part of its content. */
  const inCommon = (own: Manifest, other: Manifest): Manifest => {
    const [labels, annotations] = ['labels', 'annotations'].map((part) => {
      const kept = Object.entries(mapAt(own, ['metadata', part])).filter(
        ([key, value]) => isOurs(key) || valueAt(other, ['metadata', part, key]) === value,
      );
      return kept.length > 0 ? Object.fromEntries(kept) : undefined;
    });
    return { ...own, metadata: withoutNulls({ ...mapAt(own, ['metadata']), labels, annotations }) };
  };
  const shared = inCommon(a, b);
  if (!sameJson(shared, inCommon(b, a))) return undefined;
  const waves = [a, b].map((each) => annotation(each, SYNC_WAVE)?.value);
  if (waves.some(Boolean)) annotate(shared, SYNC_WAVE, String(Math.min(...waves.map((wave) => Number(wave ?? 0)))));
  if (!annotation(shared, SYNC_OPTIONS) && annotation(shared, FLUX_PRUNE)) preventPruning(shared);
  return shared;
}
