import parse from 'semver/functions/parse';
import { memoize, stringAt } from '../../../core/values';
import type { Manifest } from '../../../core/documents';

/** The parts of semver's class that are used. Its own type would make users install its typings. */
export interface Release {
  readonly version: string;
  readonly major: number;
  readonly minor: number;
  readonly patch: number;
  readonly prerelease: readonly (string | number)[];
}

export const ARCHITECTURES = ['amd64', 'arm64', 'ppc64le', 's390x'] as const;
export type Architecture = (typeof ARCHITECTURES)[number];

const ARCHITECTURE_SUFFIX = /-(multi|x86_64|amd64|aarch64|arm64|ppc64le|s390x)(-\w+)?$/;

function tagOf(image: string): string {
  return /:([\w.-]+)$/.exec(image.replace(/@.*$/, ''))?.[1] ?? '';
}

/** The version in a release image's tag, such as `4.20.0-rc.2-x86_64`. A digest or a custom tag tells none. */
export const releaseVersion = memoize(
  (image): Release | undefined => parse(tagOf(image).replace(ARCHITECTURE_SUFFIX, '')) ?? undefined,
  64,
);

export const RELEASE_IMAGE = ['spec', 'release', 'image'];

/** That of a HostedCluster or a NodePool. */
export const releaseOf = (object: Manifest): Release | undefined =>
  releaseVersion(stringAt(object, RELEASE_IMAGE) ?? '');

/** 5.0 is also 4.23: normalizeToV4 in support/supportedversion. */
export function minorOf(object: Manifest): number {
  const release = releaseOf(object);
  return release ? release.minor + (release.major === 5 ? 23 : 0) : NaN;
}

export function isLater(release: Release, other: Release): boolean {
  return parse(release.version)?.compare(other.version) === 1;
}

/** The one architecture that a release image's tag names. Nothing for `-multi`, and for a tag that does not tell. */
export function releaseArchitecture(image: string): Architecture | undefined {
  const name = ARCHITECTURE_SUFFIX.exec(tagOf(image))?.[1]?.replace('x86_64', 'amd64').replace('aarch64', 'arm64');
  return ARCHITECTURES.find((known) => known === name);
}

/** Up to 4.22 the operator looks for text in the list. From 4.23, which is also 5.0, it matches as Go does. */
export type ForwarderRule = 'substring' | 'matching';

/** Takes a release branch (`4.22`) or the operator's own tag (`v0.1.76`). */
export const forwarderRuleOf = memoize((operatorVersion): ForwarderRule | undefined => {
  const [major, minor, patch = 0] =
    /^v?(\d+)\.(\d+)(?:\.(\d+)\S*)?$/.exec(operatorVersion)?.slice(1).filter(Boolean).map(Number) ?? [];
  if (major === undefined || minor === undefined) return undefined;
  if (major === 0) return minor > 1 || patch >= 76 ? 'matching' : 'substring';
  // Unquoted in YAML or JavaScript, 4.20 becomes 4.2, which falls under the same rule.
  return major > 4 || (major === 4 && minor >= 23) ? 'matching' : major === 4 ? 'substring' : undefined;
});

/** An operator serves no release newer than itself, which is all that a manifest tells about it. */
export function possibleRules(operatorVersion: string | undefined, release: Release | undefined): ForwarderRule[] {
  const given = operatorVersion === undefined ? undefined : forwarderRuleOf(operatorVersion);
  if (given) return [given];
  const ofRelease = release?.major ? forwarderRuleOf(`${release.major}.${release.minor}`) : undefined;
  return ofRelease === 'matching' ? ['matching'] : ['substring', 'matching'];
}
