import type { Problem } from '../core/documents';
import { splitProxyUrl } from '../core/network';
import { type Rule, urlFields } from '../model';

const HAZARDS: Readonly<Record<string, string>> = {
  hypershift:
    "HyperShift's konnectivity sidecar sends it undecoded, so identity providers and image imports behind the proxy fail",
  vks: 'before VKS 3.8.0 a % breaks the systemd drop-in, and containerd does not start',
};

export const encodedCredentials: Rule = {
  id: 'encoded-credentials',
  summary: 'A login has a percent-encoded character, which HyperShift and VKS before 3.8.0 mishandle.',
  remedy: 'Use a user name and password of letters, digits and - . _ ~ only.',
  check({ platform, settings }) {
    const hazard = HAZARDS[platform];
    const url =
      hazard &&
      settings.flatMap(urlFields).find(({ value }) => /%[0-9a-f]{2}/i.test(splitProxyUrl(value).userinfo ?? ''));
    if (!url) return [];
    const fix = 'Use a user name and password of letters, digits and - . _ ~ only.';
    return [
      {
        severity: 'warning',
        message: `The proxy's login has a percent-encoded character: ${hazard}.`,
        fix,
        place: url.place,
        prop: ['proxy', 'credentials'],
      } satisfies Problem,
    ];
  },
};
