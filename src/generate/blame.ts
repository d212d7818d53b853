/** From a place in generated manifests back to the prop that it came from. */
import { isSameField, isSamePlace, type Place } from '../core/documents';
import { parseEntries, parseRange } from '../core/network';
import { listAt, type Path, startsWith, valueAt } from '../core/values';
import type { Topology } from '../model';
import { dotted } from '../model/reading';
import type { ClusterKind } from '../model/writing';

function listProp({ text }: Place, props: unknown): Path {
  if (valueAt(props, ['pinnedNoProxy']) !== undefined) return ['pinnedNoProxy'];
  const additional = parseEntries(listAt(props, ['additionalNoProxy']).map(String));
  return text !== undefined && additional.includes(text) ? ['additionalNoProxy'] : ['proxy', 'noProxy'];
}

export function propAt(
  place: Place,
  topology: Topology,
  props: unknown,
  kind?: Pick<ClusterKind, 'propsByField'>,
): Path {
  const network = topology.networks.find((each) => isSamePlace(place, each.place));
  if (network) {
    const given = listAt(props, ['network', network.role]);
    const index = given.findIndex((cidr) => parseRange(String(cidr))?.text === network.cidr.text);
    return ['network', network.role, ...(index < 0 ? [] : [index])];
  }
  if (isSameField(place, topology.apiHost?.place)) return ['apiServer', 'host'];
  if (topology.trust.some(({ pem }) => isSameField(place, pem?.place)))
    return valueAt(props, ['proxy', 'trustedCa']) || !valueAt(props, ['additionalTrustedCa'])
      ? ['proxy', 'trustedCa']
      : ['additionalTrustedCa'];
  for (const { httpProxy, httpsProxy, noProxy } of topology.settings) {
    if (isSameField(place, httpProxy?.place)) return ['proxy', 'httpProxy'];
    if (isSameField(place, httpsProxy?.place)) return ['proxy', 'httpsProxy'];
    if (place.object === noProxy.place.object && startsWith(place.path, noProxy.place.path))
      return listProp(place, props);
  }
  return kind?.propsByField.find(([field]) => startsWith(place.path.map(String), dotted(field)))?.[1] ?? [];
}
