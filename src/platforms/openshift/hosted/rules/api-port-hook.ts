import type { Severity } from '../../../../core/documents';
import type { Rule } from '../../../../model';
import { type HostedTopology, NETWORKING } from '../read';
import type { Release } from '../versions';

/** The hook came to main on 7 May 2025, and was fixed there on 17 September and on release-4.20 a day later. */
function isAffected({ minor, patch, prerelease }: Release): boolean | undefined {
  const [channel, number] = prerelease;
  if (channel === undefined || patch > 0) return false;
  if (channel === 'ec') return minor === 20 || number === 0;
  if (channel === 'rc') return minor === 20 && Number(number) <= 2;
  const built = /\d{4}-\d\d-\d\d/.exec(prerelease.join('.'))?.[0];
  return built === undefined ? undefined : built >= '2025-05-07' && built <= '2025-09-18';
}

function verdictOn(release: Release | undefined): [Severity, string, string] | undefined {
  if (release && (release.major !== 4 || ![20, 21].includes(release.minor))) return undefined;
  const affected = release && isAffected(release);
  if (affected === undefined) {
    return [
      'warning',
      'The release image does not tell its version, so it may be one of them.',
      'Make sure that it is no pre-release of 4.20 or 4.21, or name it by its tag.',
    ];
  }
  return affected
    ? ['error', `${release?.version} is one of them.`, 'Use a final release of 4.20 or later, or the port 6443.']
    : ['info', `${release?.version} has the fix.`, 'Nothing, unless you go back to a pre-release.'];
}

export const apiPortHook: Rule<HostedTopology> = {
  id: 'api-port-hook',
  summary:
    'OCPBUGS-61575: pre-releases of 4.20 up to rc.2, and 4.21.0-ec.0, never start an API server on another port than 6443.',
  remedy: 'Use a final release, or the default port.',
  check(topology) {
    const port = topology.forwarder.advertisePort;
    // With 443 only the forwarder moves, and the API server stays on 6443.
    const verdict = port === 6443 || port === 443 ? undefined : verdictOn(topology.release);
    if (!verdict) return [];
    const [severity, detail, fix] = verdict;
    const message = `OCPBUGS-61575: in early builds of 4.20 and 4.21 a postStart hook polls port 6443, so an API server on ${port} hangs in PodInitializing. ${detail}`;
    return [{ severity, message, fix, place: { object: topology.object, path: [...NETWORKING, 'apiServer', 'port'] } }];
  },
};
