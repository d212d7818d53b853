/** From an image to the hosts that its pull dials. */
import { host, type Image, isLoopback, joinHostPort, parseImage, showUrl } from '../core/network';
import { quote } from '../core/values';
import { type Mirrored, outsideCalls, type Pull, type Route } from '../model';
import { registryNamed } from '../platforms';

interface PullRoutes {
  readonly routes: readonly Route[];
  readonly gaps: readonly string[];
  /** Absent for a reference that is not known, or that a mirror serves. */
  readonly image?: Image;
}

/** Where a registry is dialled. */
export function registryOf(image: Image): { host: string; port: number } {
  return { host: registryNamed(image.host)?.host ?? image.host, port: image.port ?? 443 };
}

function isMirrored({ isRepository, takesAnyMirror }: Pull, image: Image, mirrored: readonly Mirrored[]): boolean {
  const name = `${joinHostPort(image.host, image.port)}/${image.repository}/`;
  // The images of a release or a catalog are named by their digests.
  const isByDigest = isRepository === true || takesAnyMirror === true || image.reference.includes(':');
  const covers = (source: string): boolean =>
    source.startsWith('*') ? image.host.endsWith(source.slice(1)) : name.startsWith(`${source}/`);
  return mirrored.some(
    ({ source, onlyByDigest, onlyByTag }) => covers(source) && !(isByDigest ? onlyByTag : onlyByDigest),
  );
}

/** `isDirect`: the list sends a host past the proxy. */
export function pullRoutes(pull: Pull, mirrored: readonly Mirrored[], isDirect: (route: Route) => boolean): PullRoutes {
  const image = parseImage(pull.image);
  if (!image)
    return {
      routes: [],
      gaps: [`The image ${quote(showUrl(pull.image))} is no whole reference, so its registry is not known.`],
    };
  if (isLoopback(image.host)) return { routes: [], gaps: [] };
  const row = registryNamed(image.host);
  const hasMirror = isMirrored(pull, image, mirrored);
  const required = pull.required && !hasMirror;
  const calls = (to: string, hosts: readonly string[] = [], isNeeded = required): Route[] =>
    outsideCalls('nodes', `${to}${hasMirror ? ', if the mirror fails' : ''}`, hosts, isNeeded);
  const { host: name, port } = registryOf(image);
  const own = calls(`the registry of ${pull.what}`, [name]).map((route) => ({
    ...route,
    destination: host(name, port),
  }));
  const unlisted = `No table has the token and blob hosts of ${image.host}. ${pull.isRepository ? 'probe --image, given one of its images,' : 'probe'} finds them, by walking a pull.`;
  return {
    routes: [
      ...own,
      ...calls(`the token service of ${image.host}`, row?.tokens),
      ...calls(`the blobs of ${image.host}`, row?.blobs),
      ...calls(`what is listed beside ${image.host}`, row?.possibly, false),
    ],
    gaps: hasMirror || own.every(isDirect) ? [] : row ? [row.caveat ?? []].flat() : [unlisted],
    image: hasMirror || pull.isRepository ? undefined : image,
  };
}
