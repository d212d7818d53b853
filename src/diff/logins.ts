/** Whether the proxy's login comes, goes or changes. Nothing of a login leaves this file. */
import { type Field, LOGIN_REVISION, type Manifest, nameOf } from '../core/documents';
import { splitProxyUrl } from '../core/network';
import { entriesIn, hasPlaceholder, type Path, sameJson, stringAt, unique, valueAt } from '../core/values';
import { type Effect, isLive, type ProxySetting, type Topology, urlFields } from '../model';
import { effectIf } from '../model/reading';
import { LoginChange, settingPairs } from './details';

interface Login {
  /** Absent where it lies in a Secret that is not in the input. */
  readonly userinfo?: string;
  /** The Secrets that hold it. */
  readonly secrets: readonly string[];
}

/** The Secrets that an item of a list, such as a variable or a file, takes a proxy's URL from. */
function secretsIn(value: unknown, item?: unknown): string[] {
  return entriesIn(value).flatMap(([key, inner]) => {
    const name = /^secret(Ref|KeyRef)?$/.test(String(key)) ? stringAt(inner, ['name']) : undefined;
    if (name === undefined) return secretsIn(inner, typeof key === 'number' ? inner : item);
    const text = JSON.stringify(item ?? inner);
    return /proxy/i.test(text) && !/"no_proxy"|\.(crt|pem)"/i.test(text) ? name : [];
  });
}

function loginOf(setting: ProxySetting | undefined, field: 'httpProxy' | 'httpsProxy'): Login | undefined {
  const url = setting && (setting[field] ?? (setting.hiddenUrls ? undefined : urlFields(setting)[0]));
  if (!url) {
    const { object, path = [] } = setting?.hiddenUrls ? setting.place : {};
    const near = secretsIn(valueAt(object, path));
    const secrets = unique(near.length > 0 ? near : secretsIn(object)).sort();
    return secrets.length > 0 ? { secrets } : undefined;
  }
  const { userinfo } = splitProxyUrl(url.value);
  const { object } = url.place;
  return userinfo ? { userinfo, secrets: object.kind === 'Secret' ? [nameOf(object)] : [] } : undefined;
}

/** On the object, or on its pod template. */
function revisionIn(value: unknown): string | undefined {
  const own = valueAt(value, ['metadata', 'annotations', LOGIN_REVISION]);
  if (typeof own === 'string' || typeof own === 'number') return String(own);
  return entriesIn(value)
    .map(([, inner]) => revisionIn(inner))
    .find(Boolean);
}

function hasNewRevision(before: Topology, after: Topology): boolean {
  const revision = revisionIn(after.object);
  return revision !== undefined && revision !== revisionIn(before.object);
}

/** The fields of an object whose placeholder gets another login, as only a new revision tells. */
export function refilledIn(object: Manifest, before: Topology, after: Topology): Path[] {
  const isRefilled = ({ value, place }: Field): boolean =>
    place.object === object && hasPlaceholder(splitProxyUrl(value).userinfo ?? '');
  const paths = after.settings.flatMap(urlFields).flatMap((url) => (isRefilled(url) ? [url.place.path] : []));
  return paths.length > 0 && hasNewRevision(before, after) ? paths : [];
}

/** `effects` are all others of the change. */
export function compareLogins(
  before: Topology,
  after: Topology,
  effects: readonly Effect[],
): { logins: LoginChange[]; undelivered: Effect[] } {
  const isShown = ({ userinfo }: Login): boolean => userinfo !== undefined && !hasPlaceholder(userinfo);
  const differs = (was: Login, is: Login): boolean => {
    // A revision says nothing new of a login that stands in the spec itself.
    if (!(isShown(is) && is.secrets.length === 0) && hasNewRevision(before, after)) return true;
    if (was.userinfo === undefined || is.userinfo === undefined)
      return (
        !was.secrets.some((name) => is.secrets.includes(name)) ||
        (was.userinfo === is.userinfo && !sameJson(was.secrets, is.secrets))
      );
    // A dump has the login that its manifest has a placeholder for.
    const isFilledIn = isLive(before.object) !== isLive(after.object) && isShown(was) !== isShown(is);
    return was.userinfo !== is.userinfo && !isFilledIn;
  };
  const pairs = settingPairs(before, after).flatMap((settings) =>
    (['httpProxy', 'httpsProxy'] as const).map((field) => settings.map((each) => loginOf(each, field))),
  );
  const changes = pairs.flatMap(([was, is]): { change: LoginChange; isInSecret: boolean }[] => {
    if (was && is ? !differs(was, is) : was === is) return [];
    return [{ change: !was ? 'gained' : !is ? 'lost' : 'changed', isInSecret: Boolean((is ?? was)?.secrets.length) }];
  });
  const has = (...impacts: string[]): boolean => effects.some(({ impact }) => impacts.includes(impact));
  const rollsNothing = after.role === 'cluster' && !has('rolls-nodes', 'refused');
  const isMissed = has('not-delivered') ? !hasNewRevision(before, after) : rollsNothing;
  const reason = `Running ${after.role === 'cluster' ? 'nodes' : 'pods'} keep the old login, as they read its Secret only when they start. Give credentials.revision a new value, which replaces them.`;
  const undelivered = effectIf(isMissed && changes.some(({ isInSecret }) => isInSecret), 'not-delivered', reason);
  return { logins: unique(changes.map(({ change }) => change)), undelivered };
}
