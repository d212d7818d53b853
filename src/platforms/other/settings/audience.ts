/** Who gets the values that stand at some place of a document, as far as its keys and its file tell. */
import { filePathOf, type Inventory } from '../../../core/documents/inventory';
import { kindOf, type Manifest, NO_KIND, type Place } from '../../../core/documents/manifest';
import { ancestorsOf, rootOf } from '../../../core/documents/nesting';
import { isProxyVariable } from '../../../core/environment';
import { entriesIn, isMap, listAt, mapAt, remembered, stringAt, valueAt, words } from '../../../core/values';
import type { DetectedSetting } from '../../../model';
import { namesList } from '../../../model/reading';
import { isBlockName, meaningOf, type Pair } from './pairs';

const VALUES_KEYS = /^(values|valuesObject|valuesContent|valuesInline|chartValues|helm|set)$/;
const OTHER_VALUES = words(
  'valuesFrom valueFiles valuesFile valuesFiles valuesSecrets additionalValuesFiles envFrom extraEnvFrom extraEnvVarsCM extraEnvVarsSecret',
);

/** Compose, CI pipelines, Ansible and cloud-init, whose variables no pod gets. */
const FOREIGN_KEYS = words(
  'services jobs stages steps pipelines hosts tasks all runcmd write_files instance_groups applications',
);
const FOREIGN_FILES = /(^|\/)((group|host)_vars|vars|roles|inventory|playbooks?|\.github|\.circleci)\/|\.json$/;

const CLUSTER_KEYS = words(
  'clusterNetwork serviceNetwork machineNetwork nodePools controlPlane machineDeployments baseDomain',
);

function isHelmValues(place: Place, inventory: Inventory): boolean {
  const keys = ancestorsOf(place).map(({ key }) => String(key));
  if (keys.some((key) => VALUES_KEYS.test(key) || /^values.*\.ya?ml$/.test(key))) return true;
  const root = rootOf(place.object);
  const file = filePathOf(root, inventory);
  if (kindOf(root) || Array.isArray(root)) return false;
  if (/values|overrides/i.test(file.split('/').slice(-2).join('/'))) return true;
  // Charts write their keys in camel case, and the others seldom do.
  const looksLikeChart =
    keys.some((key) => /^(extra[A-Z]|env$|global$)|Env/.test(key)) ||
    /"https?Proxy"/.test(JSON.stringify(valueAt(place.object, place.path)));
  return looksLikeChart && !FOREIGN_FILES.test(file) && !FOREIGN_KEYS.some((key) => key in root);
}

function patchesEnv(operation: unknown): boolean {
  return /\/env\b/.test(stringAt(operation, ['path']) ?? '');
}

/** Whether the names at a place are those of environment variables. */
export function holdsVariables(place: Place): boolean {
  const { key = '', value } = ancestorsOf(place)[0] ?? {};
  return /env(ironment|s|_?var(iable)?s)?$/i.test(String(key)) || (key === 'value' && patchesEnv(value));
}

export function audienceAt(place: Place, pairs: readonly Pair[], inventory: Inventory): DetectedSetting['audience'] {
  const { object, path } = place;
  const [root, around] = [rootOf(object), ancestorsOf(place)];
  if (path[0] === 'proxies' && path.length === 2) return 'containers';
  // Python's `proxies`, or a block within one named connection, serves only that connection.
  if (path.at(-1) === 'proxies' || around.some(({ key }) => /^(connections|datasources)$/i.test(String(key))))
    return 'unknown';
  if (root.services && path[0] === 'services' && !kindOf(root))
    return around.some(({ value }) => stringAt(value, ['network_mode'])) ? 'unknown' : 'containers';
  const isPatch = listAt(object, path).some((item) => stringAt(item, ['op']) && patchesEnv(item));
  const isData = ['ConfigMap', 'Secret'].includes(kindOf(object)) || path.at(-1) === 'literals';
  // An operator may add to a list that it is given, but seldom makes one up.
  const hasNoList =
    kindOf(root) !== '' &&
    !isData &&
    isMap(valueAt(object, path)) &&
    pairs.some(({ name }) => name === 'httpsProxy') &&
    !remembered(root, 'names a list', () => namesList(root));
  const isPodEnv =
    holdsVariables(place) &&
    (kindOf(root) !== '' || around.some(({ value }) => stringAt(value, ['op']))) &&
    !around.some(({ key }) => key === 'environment');
  if (hasNoList || isPatch || isPodEnv || (isData && pairs.some(({ name }) => isProxyVariable(name)))) return 'pods';
  // A chart that takes networks makes a cluster, and gives the proxy to its nodes.
  const makesCluster =
    isBlockName(path.at(-1)) &&
    around.slice(0, 3).some(({ value }) => CLUSTER_KEYS.some((key) => valueAt(value, [key])));
  return !makesCluster && isHelmValues(place, inventory) ? 'pods' : 'unknown';
}

/** Whether other values are merged with these, and may have the list. */
export function hasOtherValues(place: Place, inventory: Inventory): boolean {
  const isSet = (value: unknown): boolean => entriesIn(value).length > 0 || (typeof value === 'string' && value !== '');
  const maps = [valueAt(place.object, place.path), ...ancestorsOf(place).map(({ value }) => value)];
  if (maps.some((map) => OTHER_VALUES.some((key) => isSet(valueAt(map, [key]))))) return true;
  const root = rootOf(place.object);
  if (inventory.mergingOf(place.object)?.others.some(namesList)) return true;
  // Helm replaces a sequence whole, but merges a map into that of the chart's own values.
  const others = kindOf(root) || Array.isArray(maps[0]) ? [] : inventory.beside(NO_KIND, root);
  const isBase = (other: Manifest): boolean => /(^|\/)values\.ya?ml$/.test(filePathOf(other, inventory));
  const base = remembered(others, 'base values', () => others.find(isBase));
  if (!base || filePathOf(base, inventory) === filePathOf(root, inventory)) return false;
  const inBase = Object.entries(mapAt(base, place.path));
  return inBase.some(([key, value]) => meaningOf(key)?.purpose === 'list' && isSet(value));
}
