/** What a change does to a hosted cluster: what is refused, what rolls the nodes or misses them, and what restarts. */
import { type Inventory, type Manifest, nameOf } from '../../../core/documents';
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
  without,
} from '../../../core/values';
import type { Comparison, Effect, FieldChanges } from '../../../model';
import {
  changeOf,
  contentOf,
  effectIf,
  hasNewContent,
  poolEffects,
  refused,
  rolls,
  type SizedPool,
  sizeEffects,
  undeliveredCa,
} from '../../../model/reading';
import { keptByPolicy } from '../late-login';
import { takeImmutable } from './immutable';
import { ADDITIONAL_CA, type HostedTopology, HYPERSHIFT_GROUP, TRUSTED_CA } from './read';
import { hasMachines, type Inputs, isPaused, obstacleTo, takeInputs } from './rollout';
import { minorOf, RELEASE_IMAGE, releaseOf } from './versions';

const SSH_KEY: Path = ['spec', 'sshKey', 'name'];
const PULL_SECRET: Path = ['spec', 'pullSecret', 'name'];
const OPERATOR_HUB = 'spec.configuration.operatorhub';
const OPERATOR_IMAGE = ['metadata', 'annotations', `${HYPERSHIFT_GROUP}/control-plane-operator-image`];
const SKIPS_VALIDATION = ['metadata', 'annotations', `${HYPERSHIFT_GROUP}/skip-release-image-validation`];

type PoolChange = Readonly<{ name: string; effects: Effect[]; hasNewToken: boolean }>;

function poolOf(pool: Manifest): SizedPool {
  const replicas = numberAt(pool, ['spec', 'replicas']);
  const [min, max] = ['min', 'max'].map((bound) => numberAt(pool, ['spec', 'autoScaling', bound]));
  const observed = numberAt(pool, ['status', 'replicas']);
  return { name: nameOf(pool), replicas: replicas ?? observed, isFixed: replicas !== undefined, min, max };
}

/** The cluster stands for its pools where the input has none. */
function nodeEffects(inputs: Inputs, pools: readonly Manifest[], cluster?: Manifest): Effect[] {
  return (['config', 'template', 'firstBoot'] as const).flatMap((input) =>
    [...groupBy(pools, (pool) => obstacleTo(input, pool, cluster))].flatMap(([obstacle, group]) =>
      rolls(group.filter((pool) => pool !== cluster).map(poolOf), inputs[input], obstacle),
    ),
  );
}

/** config.go hashes the sorted contents of what a field names, and not the names. Those tell only where a content is not in the input. */
function takeContents(fields: FieldChanges, field: string, kind: string, inventories: readonly Inventory[]): string[] {
  const sides = [fields.before, fields.after];
  const [old = [], next = []] = sides.map((object) => referencesIn(valueAt(object, ['spec', field])));
  const isEdited = fields.take(['spec', field]).length > 0;
  const edited = next.filter((name) => old.includes(name) && hasNewContent(kind, name, fields, inventories));
  if (edited.length > 0) return edited.map((name) => (field === 'sshKey' ? 'the SSH key' : `the ${kind} ${name}`));
  const contents = (names: string[], others: string[], side: 0 | 1): string[] =>
    without(names, others).map((name) => {
      const holder = inventories[side]?.find(kind, name, sides[side] ?? {});
      return holder ? Object.values(contentOf(holder)).join() : name;
    });
  return isEdited && !sameJson(contents(old, next, 0).sort(), contents(next, old, 1).sort()) ? [`spec.${field}`] : [];
}

/** IsValidReleaseVersion in support/supportedversion. */
function refusedRelease({ before, after }: FieldChanges, cluster: Manifest = after): Effect[] {
  if (minorOf(after) === minorOf(before) || valueAt(cluster, SKIPS_VALIDATION) !== undefined) return [];
  const field = [`spec.release.image of ${nameOf(after)}`];
  if (minorOf(after) < minorOf(before))
    return refused(field, 'the operator refuses a downgrade to a lower minor version');
  const isAhead = minorOf(after) > minorOf(cluster);
  return isAhead ? refused(field, "the operator refuses a minor version above the cluster's") : [];
}

function pauseEffects(fields: FieldChanges): Effect[] {
  const reason = `The pause of ${nameOf(fields.after)} ends, so every change that was made during the pause rolls out now.`;
  fields.take('spec.pausedUntil');
  return effectIf(isPaused(fields.before) && !isPaused(fields.after), 'unknown', reason);
}

export function comparePool(fields: FieldChanges, inventories: readonly Inventory[], cluster?: Manifest): PoolChange {
  const { before, after } = fields;
  const immutable = takeImmutable(fields);
  const inputs = takeInputs(fields);
  const badRelease = refusedRelease(fields, cluster);
  // The hash has the release's version, so the same one from a mirror rolls nothing.
  const [was, is] = [before, after].map((pool) => releaseOf(pool)?.version);
  inputs.config.push(
    ...fields.take(RELEASE_IMAGE).filter(() => badRelease.length === 0 && (!is || is !== was)),
    ...['config', 'tuningConfig'].flatMap((field) => takeContents(fields, field, 'ConfigMap', inventories)),
  );
  const effects = [
    ...refused(immutable, `the API server refuses it on the NodePool ${nameOf(after)}`),
    ...badRelease,
    ...nodeEffects(inputs, [after], cluster),
    ...(hasMachines(after) ? sizeEffects(poolOf(before), poolOf(after)) : []),
    ...pauseEffects(fields),
  ];
  return { name: nameOf(after), effects, hasNewToken: inputs.config.length > 0 };
}

/** The names in every `{ name }` of a spec, each of which may be a ConfigMap's or a Secret's. */
function referencesIn(value: unknown): string[] {
  const name = isMap(value) && Object.keys(value).length === 1 ? stringAt(value, ['name']) : undefined;
  return name ? [name] : entriesIn(value).flatMap(([, item]) => referencesIn(item));
}

function changedReferences(fields: FieldChanges, inventories: readonly Inventory[]): Effect[] {
  const known = [TRUSTED_CA, ADDITIONAL_CA, SSH_KEY, PULL_SECRET].flatMap((path) => stringAt(fields.after, path) ?? []);
  return without(unique(referencesIn(fields.after.spec)), known).flatMap((name) =>
    ['ConfigMap', 'Secret']
      .filter((kind) => hasNewContent(kind, name, fields, inventories))
      .map((kind) => ({
        impact: 'unknown',
        reason: `The ${kind} ${name} changes, and the effect of that is not known.`,
      })),
  );
}

/**
 * A pool's token keeps the hashes of these two contents (token.go), and the ignition server refuses a token whose
 * hashes are out of date (local_ignitionprovider.go).
 */
function staleTokens({ before, after, fields }: Comparison, whose: string): Effect[] {
  const edited = Object.entries({ Secret: PULL_SECRET, ConfigMap: ADDITIONAL_CA }).flatMap(([kind, path]) => {
    const name = stringAt(fields.after, path);
    return hasNewContent(kind, name, fields, [before.inventory, after.inventory]) ? `the ${kind} ${name}` : [];
  });
  const what = `under its old name restarts pods of the control plane, and will not reach running nodes. New nodes of ${whose} will not boot until something rolls their pool. Give it a new name`;
  return edited.length > 0 ? changeOf(edited, 'not-delivered', what) : undeliveredCa(before, after);
}

/** The tunnel's static pod runs the control plane operator's image, and is in every pool's hash (apiserver-haproxy). */
function takeRelease({ before, after, fields }: Comparison<HostedTopology>, inputs: Inputs): Effect[] {
  const changed = fields.take(RELEASE_IMAGE, 'spec.controlPlaneRelease', OPERATOR_IMAGE);
  const badRelease = refusedRelease(fields);
  if (badRelease.length > 0) return badRelease;
  inputs.pods.push(...changed);
  // GetControlPlaneOperatorImage takes the first of these.
  const paths = [OPERATOR_IMAGE, ['spec', 'controlPlaneRelease', 'image'], RELEASE_IMAGE];
  const [was, is] = [before, after].map(({ object }) => paths.map((path) => stringAt(object, path)).find(Boolean));
  const way = changed.length === 0 || was === is ? 'direct' : after.apiForwarder?.way;
  if (way === 'proxy') inputs.config.push("the control plane's image, which the API forwarder's tunnel runs,");
  const reason =
    "If the API forwarder tunnels through the proxy, the control plane's new image rolls every pool. To find out, pass --operator-version and give the API server's address.";
  return effectIf(way === 'unknown', 'unknown', reason);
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
  // By the API's own words, a guest's catalogs read it only once.
  const catalogs = fields.takeBelow(OPERATOR_HUB).length > 0 ? [OPERATOR_HUB] : [];
  const isInGuest = stringAt(cluster, ['spec', 'olmCatalogPlacement']) === 'guest';
  if (isInGuest) inputs.creation.push(...catalogs);
  const pools = parts.map((pool) => comparePool(pool, inventories, cluster));
  const stale = pools.flatMap(({ name, hasNewToken }) => (hasNewToken ? [] : name));
  const keepsTokens = inputs.config.length === 0 && (pools.length === 0 || stale.length > 0);
  return [
    ...refused(immutable, 'the API server refuses it as immutable'),
    ...release,
    ...nodeEffects(inputs, parts.length > 0 ? parts.map((pool) => pool.after) : [cluster], cluster),
    ...pools.flatMap(({ effects }) => effects),
    ...poolEffects(before.parts.map(poolOf), after.parts.map(poolOf)),
    ...(isPaused(cluster)
      ? changeOf(inputs.pods, 'not-delivered', 'waits until the pause set by pausedUntil ends')
      : changeOf(inputs.pods, 'restarts-pods', 'restarts pods of the control plane')),
    ...pauseEffects(fields),
    ...changeOf(inputs.creation, 'not-delivered', 'takes effect only when the cluster is created'),
    ...changeOf(isInGuest ? [] : catalogs, 'none', "changes only OLM's default catalogs"),
    ...keptByPolicy(before.object, cluster),
    ...changedReferences(fields, inventories),
    ...(keepsTokens ? staleTokens(comparison, series(stale) || 'any pool') : []),
  ];
}
