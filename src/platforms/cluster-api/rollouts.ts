/** The effects that all of Cluster API's objects share, from the tables of updates.ts. */
import { kindOf, type Manifest, nameOf } from '../../core/documents';
import { valueAt } from '../../core/values';
import type { Effect, FieldChanges, Pool } from '../../model';
import { below, changeOf, dotted, effectIf, refused, rolls, takeRows } from '../../model/reading';
import { CAPI_GROUP } from '../shared/cluster-api';
import { CLUSTER_REFS, FIELDS, IMMUTABLE_TEMPLATES, refusalsOf } from './updates';

export const WEBHOOK = "Cluster API's webhook";
const PAUSED = ['metadata', 'annotations', `${CAPI_GROUP}/paused`];

/** Takes the fields that the kind's table has. `causes` are those that outdate its machines, and `effects` what else happens. */
export function takeKnown(fields: FieldChanges): { causes: string[]; effects: Effect[] } {
  const { before, after } = fields;
  const changed = takeRows(fields, FIELDS[kindOf(after)] ?? []);
  fields.take('spec.paused', PAUSED);
  const refusal = `${WEBHOOK} refuses the ${kindOf(after)} ${nameOf(after)}`;
  const effects = [
    ...refused(changed('refused'), `${WEBHOOK} refuses it`),
    ...refusalsOf(before, after).map((why): Effect => ({ impact: 'refused', reason: `${refusal}: ${why}.` })),
    ...changeOf(changed('restarts-dns'), 'restarts-pods', "restarts CoreDNS's pods"),
  ];
  return { causes: changed('rolls'), effects };
}

/** Takes a template's content. `edited` are the fields of it that change under its old name. */
export function takeTemplate(fields: FieldChanges): { edited: string[]; refusals: Effect[] } {
  const { before, after } = fields;
  const kind = kindOf(after);
  // Metal3's controllers read the last two from the template itself.
  fields.take('spec.template.metadata', 'spec.nodeReuse', 'spec.template.spec.automatedCleaningMode');
  const isProviders = /(Machine|Cluster)Template$/.test(kind);
  // How a provider converts its fields is not known, and neither are its defaults.
  if (isProviders && before.apiVersion !== after.apiVersion) return { edited: [], refusals: [] };
  const content = kind.endsWith('Template') ? 'spec.template.spec' : 'spec';
  const edited = isProviders ? fields.takeBelow(content) : fields.take(content);
  const why = `a webhook refuses it on the ${kind} ${nameOf(after)}, so the template needs a new name`;
  return { edited, refusals: IMMUTABLE_TEMPLATES.includes(kind) ? refused(edited, why) : takeKnown(fields).effects };
}

export type Holds = readonly (string | undefined)[];

/** Why a pool's outdated machines stay. `pool` is the spec of `owner`, or an entry in its topology. */
export function holdOf(pool: unknown, owner: Manifest, cluster: Manifest = {}): string | undefined {
  const isPaused = (object: Manifest): boolean => valueAt(object, ['spec', 'paused']) === true;
  const paused = valueAt(owner, PAUSED) === undefined ? [owner, cluster].find(isPaused) : owner;
  if (paused) return `until you unpause the ${kindOf(paused)} ${nameOf(paused)}`;
  const isManual = valueAt(pool, dotted('rollout.strategy.type')) === 'OnDelete';
  return isManual ? 'until you delete them, as its strategy is OnDelete' : undefined;
}

/** `holds` are those before and after the change. `isLeft` is for a MachinePool, of which Cluster API replaces no machine. */
export function rollEffects(pool: Pool, causes: readonly string[], [was, is]: Holds, isLeft = false): Effect[] {
  if (is) return rolls([pool], causes, `they keep the old settings ${is}`);
  const maybe = `reaches the running machines of ${pool.name} only if its provider replaces them. If it does not, replace them yourself`;
  if (isLeft) return changeOf(causes, 'unknown', maybe);
  const freed = `The rollout of ${pool.name} is no longer paused or manual, so it rolls if an earlier change is waiting.`;
  return causes.length > 0 ? rolls([pool], causes) : effectIf(was, 'unknown', freed);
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
  const network = below('spec.clusterNetwork', 'pods services serviceDomain');
  const changed = fields.take(...network, 'spec.controlPlaneEndpoint').filter(isSet);
  fields.take(...CLUSTER_REFS.filter((reference) => !isSet(reference)));
  const why = 'the CRD accepts it, but Cluster API never applies it to a running cluster';
  return [...refused(changed, why), ...takeKnown(fields).effects];
}
