/** What a change does to a hosted cluster: what is refused, what rolls the nodes or misses them, and what restarts. */
import { dataKeys, dataOf, fieldsAt, type Inventory, type Manifest, nameOf } from '../../../core/documents';
import {
  entriesIn,
  groupBy,
  isMap,
  numberAt,
  type Path,
  sameJson,
  series,
  stringAt,
  unique,
  valueAt,
} from '../../../core/values';
import type { Comparison, Effect, FieldChanges } from '../../../model';
import {
  harmless,
  hasNewContent,
  notDelivered,
  poolEffects,
  refused,
  restarts,
  rolls,
  type SizedPool,
  sizeEffects,
  undeliveredCa,
} from '../../../model/reading';
import { keptByPolicy } from '../late-login';
import { takeImmutable } from './immutable';
import { ADDITIONAL_CA, type HostedTopology, TRUSTED_CA } from './read';
import { annotated, hasMachines, type Input, isPaused, minorOf, obstacleTo, takeInputs } from './rollout';
import { releaseVersion } from './versions';

const SSH_KEY: Path = ['spec', 'sshKey', 'name'];
const PULL_SECRET: Path = ['spec', 'pullSecret', 'name'];
const [OPERATOR_IMAGE = [], SKIPS_VALIDATION = []] = annotated(
  'control-plane-operator-image skip-release-image-validation',
);

type Inputs = Record<Input, string[]>;

function poolOf(pool: Manifest): SizedPool {
  const replicas = numberAt(pool, ['spec', 'replicas']);
  const [min, max] = ['min', 'max'].map((bound) => numberAt(pool, ['spec', 'autoScaling', bound]));
  const observed = numberAt(pool, ['status', 'replicas']);
  return { name: nameOf(pool), replicas: replicas ?? observed, isFixed: replicas !== undefined, min, max };
}

/** The cluster stands for its pools where the input has none. */
function nodeEffects(inputs: Inputs, pools: readonly Manifest[], cluster?: Manifest): Effect[] {
  return (['config', 'template', 'firstBoot'] as const).flatMap((input) =>
    [...groupBy(pools, (pool) => obstacleTo(input, pool, cluster))].flatMap(([obstacle, group]) => {
      const named = group.filter((pool) => pool !== cluster).map(poolOf);
      const whose = series(named.map(({ name }) => name)) || 'any pool';
      if (obstacle === undefined) return rolls(named, inputs[input]);
      return notDelivered(inputs[input], `does not reach the running nodes of ${whose}: ${obstacle}`);
    }),
  );
}

/** config.go hashes the sorted contents of what a field names, and not the names. Those tell only where a content is not in the input. */
function takeContents(fields: FieldChanges, field: string, kind: string, inventories: readonly Inventory[]): string[] {
  const path = ['spec', field];
  const [old = [], next = []] = [fields.before, fields.after].map((object) =>
    field === 'sshKey'
      ? [stringAt(object, SSH_KEY) ?? []].flat()
      : fieldsAt(object, path, 'name').map(({ value }) => value),
  );
  const isEdited = fields.take(path).length > 0;
  const edited = next.filter((name) => old.includes(name) && hasNewContent(kind, name, fields, inventories));
  if (edited.length > 0) return edited.map((name) => (field === 'sshKey' ? 'the SSH key' : `the ${kind} ${name}`));
  const contents = (names: string[], others: string[], side: 0 | 1): string[] =>
    names
      .filter((name) => !others.includes(name))
      .map((name) => {
        const holder = inventories[side]?.find(kind, name, side ? fields.after : fields.before);
        return holder
          ? dataKeys(holder)
              .map((key) => dataOf(holder, key)?.value)
              .join()
          : name;
      });
  return isEdited && !sameJson(contents(old, next, 0).sort(), contents(next, old, 1).sort()) ? [`spec.${field}`] : [];
}

/** IsValidReleaseVersion in support/supportedversion. */
function refusedRelease({ before, after }: FieldChanges, cluster: Manifest = after): Effect[] {
  if (minorOf(after) === minorOf(before) || valueAt(cluster, SKIPS_VALIDATION) !== undefined) return [];
  const field = [`spec.release.image of ${nameOf(after)}`];
  if (minorOf(after) < minorOf(before))
    return refused(field, 'the operator refuses a downgrade to a lower minor version');
  return minorOf(after) > minorOf(cluster)
    ? refused(field, "the operator refuses a minor version above the cluster's")
    : [];
}

function pauseEffects(fields: FieldChanges): Effect[] {
  const reason = `The pause of ${nameOf(fields.after)} ends, so whatever has changed during it rolls out now.`;
  fields.take('spec.pausedUntil');
  return isPaused(fields.before) && !isPaused(fields.after) ? [{ impact: 'unknown', reason }] : [];
}

function comparePool(
  fields: FieldChanges,
  inventories: readonly Inventory[],
  cluster?: Manifest,
): { effects: Effect[]; hasNewToken: boolean } {
  const { before, after } = fields;
  const immutable = takeImmutable(fields);
  const inputs = takeInputs(fields);
  const badRelease = refusedRelease(fields, cluster);
  // The hash has the release's version, so the same one from a mirror rolls nothing.
  const [was, is] = [before, after].map(
    (pool) => releaseVersion(stringAt(pool, ['spec', 'release', 'image']) ?? '')?.version,
  );
  inputs.config.push(
    ...fields.take('spec.release.image').filter(() => badRelease.length === 0 && (!is || is !== was)),
    ...['config', 'tuningConfig'].flatMap((field) => takeContents(fields, field, 'ConfigMap', inventories)),
  );
  const effects = [
    ...refused(immutable, `the API server refuses it on the NodePool ${nameOf(after)}`),
    ...badRelease,
    ...nodeEffects(inputs, [after], cluster),
    ...(hasMachines(after) ? sizeEffects(poolOf(before), poolOf(after)) : []),
    ...pauseEffects(fields),
  ];
  return { effects, hasNewToken: inputs.config.length > 0 };
}

export function nodePoolEffects(fields: FieldChanges, inventories: readonly Inventory[]): Effect[] {
  return comparePool(fields, inventories).effects;
}

/** The names in every `{ name }` of a spec, each of which may be a ConfigMap's or a Secret's. */
function referencesIn(value: unknown): string[] {
  const name = isMap(value) && Object.keys(value).length === 1 ? stringAt(value, ['name']) : undefined;
  return name === undefined ? entriesIn(value).flatMap(([, item]) => referencesIn(item)) : [name];
}

function changedReferences(fields: FieldChanges, inventories: readonly Inventory[]): Effect[] {
  const knownFields = [TRUSTED_CA, ADDITIONAL_CA, SSH_KEY, PULL_SECRET];
  const known = knownFields.map((path) => stringAt(fields.after, path));
  const names = unique(referencesIn(fields.after.spec)).filter((name) => !known.includes(name));
  return names.flatMap((name) =>
    ['ConfigMap', 'Secret']
      .filter((kind) => hasNewContent(kind, name, fields, inventories))
      .map((kind) => ({ impact: 'unknown', reason: `The ${kind} ${name} changes, and what that does is not known.` })),
  );
}

/**
 * A pool's token keeps the hashes of these two contents (token.go), and the ignition server refuses a token whose
 * hashes are out of date (local_ignitionprovider.go).
 */
function staleTokens(fields: FieldChanges, inventories: readonly Inventory[], whose: string): Effect[] {
  return (
    [
      ['Secret', PULL_SECRET],
      ['ConfigMap', ADDITIONAL_CA],
    ] as const
  ).flatMap(([kind, path]) => {
    const name = stringAt(fields.after, path);
    const why = `under its old name restarts pods of the control plane, and will not reach running nodes. New nodes of ${whose} will not boot until something rolls their pool. Give it a new name`;
    return hasNewContent(kind, name, fields, inventories) ? notDelivered([`the ${kind} ${name}`], why) : [];
  });
}

/** The tunnel's static pod runs the control plane operator's image, and is in every pool's hash (apiserver-haproxy). */
function takeRelease({ before, after, fields }: Comparison<HostedTopology>, inputs: Inputs): Effect[] {
  const changed = fields.take('spec.release.image', 'spec.controlPlaneRelease', OPERATOR_IMAGE);
  const badRelease = refusedRelease(fields);
  if (badRelease.length > 0) return badRelease;
  inputs.pods.push(...changed);
  // GetControlPlaneOperatorImage takes the first of these.
  const paths = [OPERATOR_IMAGE, ['spec', 'controlPlaneRelease', 'image'], ['spec', 'release', 'image']];
  const [was, is] = [before, after].map(({ object }) => paths.map((path) => stringAt(object, path)).find(Boolean));
  const way = changed.length === 0 || was === is ? 'direct' : after.apiForwarder?.way;
  if (way === 'proxy') inputs.config.push("the control plane's image, which the API forwarder's tunnel runs,");
  const reason =
    "If the API forwarder tunnels through the proxy, the control plane's new image rolls every pool. Give --operator-version and the API server's address to tell.";
  return way === 'unknown' ? [{ impact: 'unknown', reason }] : [];
}

/** What the operator reads only while it makes the cluster: the API's own words on `operatorhub`, and a StatefulSet's claims. */
function onlyAtCreation(fields: FieldChanges): Effect[] {
  const sources =
    fields.takeBelow('spec.configuration.operatorhub').length > 0 ? ['spec.configuration.operatorhub'] : [];
  const isInGuest = stringAt(fields.after, ['spec', 'olmCatalogPlacement']) === 'guest';
  const storage = fields.take('spec.etcd.managed.storage.persistentVolume.storageClassName');
  return [
    ...notDelivered([...storage, ...(isInGuest ? sources : [])], 'counts only when the cluster is made'),
    ...harmless(isInGuest ? [] : sources, "changes only OLM's default catalogs"),
  ];
}

export function hostedEffects(comparison: Comparison<HostedTopology>): Effect[] {
  const { before, after, fields, parts, options } = comparison;
  const [cluster, inventories] = [after.object, [before.inventory, after.inventory]];
  const immutable = takeImmutable(fields, options.operatorVersion);
  // Its default follows the service network's family.
  if (before.forwarder.advertiseAddress === after.forwarder.advertiseAddress)
    fields.take('spec.networking.apiServer.advertiseAddress');
  const inputs = takeInputs(fields, after);
  inputs.config.push(...takeContents(fields, 'sshKey', 'Secret', inventories));
  const release = takeRelease(comparison, inputs);
  const pools = parts.map((pool) => ({ name: nameOf(pool.after), ...comparePool(pool, inventories, cluster) }));
  const unrolled = pools.flatMap(({ name, hasNewToken }) => (hasNewToken ? [] : name));
  const keepsTokens = inputs.config.length === 0 && (pools.length === 0 || unrolled.length > 0);
  const stale = keepsTokens ? staleTokens(fields, inventories, series(unrolled) || 'any pool') : [];
  return [
    ...refused(immutable, 'the API server refuses it as immutable'),
    ...release,
    ...nodeEffects(inputs, parts.length > 0 ? parts.map((pool) => pool.after) : [cluster], cluster),
    ...pools.flatMap(({ effects }) => effects),
    ...poolEffects(before.parts.map(poolOf), after.parts.map(poolOf)),
    ...(isPaused(cluster)
      ? notDelivered(inputs.pods, 'waits until the pause of pausedUntil ends')
      : restarts('pods of the control plane', inputs.pods)),
    ...pauseEffects(fields),
    ...onlyAtCreation(fields),
    ...keptByPolicy(before.object, cluster),
    ...changedReferences(fields, inventories),
    ...(keepsTokens && stale.length === 0 ? undeliveredCa(before, after) : stale),
  ];
}
