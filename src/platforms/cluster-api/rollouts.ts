/** The effects that all of Cluster API's objects share, from the tables of updates.ts. */
import { kindOf, type Manifest, nameOf } from '../../core/documents';
import { mapAt, series, unique, valueAt, words } from '../../core/values';
import type { Effect, FieldChanges, Pool } from '../../model';
import { dotted, notDelivered, refused, rolls } from '../../model/reading';
import { CAPI_GROUP } from '../shared/cluster-api';
import { type FieldRow, FIELDS, IMMUTABLE_TEMPLATES, refusalsOf } from './updates';

export const WEBHOOK = "Cluster API's webhook";
const PAUSED = ['metadata', 'annotations', `${CAPI_GROUP}/paused`];

/** Takes the fields that the kind's table has, and gives those that changed by what they do. */
export function takeKnown(fields: FieldChanges): Record<FieldRow[0], string[]> {
  const taken: Record<FieldRow[0], string[]> = { refused: [], stays: [], 'restarts-dns': [], rolls: [] };
  for (const [does, parent, keys] of FIELDS[kindOf(fields.after)] ?? []) {
    const both = { ...mapAt(fields.before, dotted(parent)), ...mapAt(fields.after, dotted(parent)) };
    taken[does].push(
      ...fields.take(...(keys === '*' ? Object.keys(both) : words(keys)).map((key) => `${parent}.${key}`)),
    );
  }
  fields.take('spec.paused', PAUSED);
  return taken;
}

export function webhookEffects({ before, after }: FieldChanges): Effect[] {
  const reasons = refusalsOf(before, after).map(
    (why) => `${WEBHOOK} refuses the ${kindOf(after)} ${nameOf(after)}: ${why}.`,
  );
  return reasons.map((reason) => ({ impact: 'refused', reason }));
}

/** Takes a template's content, and gives the fields of it that change under its old name. */
export function takeTemplate(fields: FieldChanges): string[] {
  fields.take('spec.template.metadata');
  const isProviders = /(Machine|Cluster)Template$/.test(kindOf(fields.after));
  // How a provider converts its fields is not known, and neither are its defaults.
  if (isProviders)
    return fields.before.apiVersion === fields.after.apiVersion ? fields.takeBelow('spec.template.spec') : [];
  return fields.take(kindOf(fields.after).endsWith('Template') ? 'spec.template.spec' : 'spec');
}

export function immutableEffects({ after }: FieldChanges, edited: readonly string[]): Effect[] {
  const why = `a webhook refuses it on the ${kindOf(after)} ${nameOf(after)}, so the template needs a new name`;
  return IMMUTABLE_TEMPLATES.includes(kindOf(after)) ? refused(edited, why) : [];
}

/** Why a pool's outdated machines stay. `pool` is the spec of `owner`, or an entry in its topology. */
export function holdOf(pool: unknown, owner: Manifest, cluster: Manifest = {}): string | undefined {
  const isPaused = (object: Manifest): boolean => valueAt(object, ['spec', 'paused']) === true;
  const paused = valueAt(owner, PAUSED) === undefined ? [owner, cluster].find(isPaused) : owner;
  if (paused) return `until you unpause the ${kindOf(paused)} ${nameOf(paused)}`;
  const isManual = valueAt(pool, dotted('rollout.strategy.type')) === 'OnDelete';
  return isManual ? 'until you delete them, as its strategy is OnDelete' : undefined;
}

/** `holds` are those before and after the change. */
export function rollEffects(
  pool: Pool,
  causes: readonly string[],
  [was, is]: readonly (string | undefined)[],
): Effect[] {
  if (is) return notDelivered(unique(causes), `does not roll ${pool.name}: its machines keep the old settings ${is}`);
  if (!was || causes.length > 0) return rolls([pool], unique(causes));
  return [
    {
      impact: 'unknown',
      reason: `Nothing holds ${pool.name} back any more, so it rolls if an earlier change is waiting.`,
    },
  ];
}

/** Cluster API replaces no machine of a MachinePool. */
export function leftToProvider({ name }: Pool, causes: readonly string[]): Effect[] {
  const reason = `A change of ${series(causes)} reaches the running machines of ${name} only if its provider replaces them. If it does not, replace them yourself.`;
  return causes.length > 0 ? [{ impact: 'unknown', reason }] : [];
}

/** A time after which a pool rolls asks for nothing once it is taken away. */
export function takeRolloutAfter(fields: FieldChanges, keys: readonly string[], owner: unknown): string[] {
  const changed = fields.take([...keys, 'rollout', 'after']);
  return valueAt(owner, ['rollout', 'after']) ? changed : [];
}

/** Controllers fill the network and the endpoint in, so one that is set on only one side is no change. */
export function clusterEffects(fields: FieldChanges): Effect[] {
  if (kindOf(fields.after) !== 'Cluster') return [];
  const isSet = (path: string): boolean =>
    [fields.before, fields.after].every((object) => valueAt(object, dotted(path)) !== undefined);
  const network = ['pods', 'services', 'serviceDomain'].map((key) => `spec.clusterNetwork.${key}`);
  const changed = fields.take(...network, 'spec.controlPlaneEndpoint').filter(isSet);
  fields.take(...['spec.infrastructureRef', 'spec.controlPlaneRef'].filter((reference) => !isSet(reference)));
  takeKnown(fields);
  const why = 'the CRD admits it, but Cluster API never applies it to a running cluster';
  return [...refused(changed, why), ...webhookEffects(fields)];
}
