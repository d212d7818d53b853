import { fieldsAt, type Problem } from '../../../core/documents';
import { stringAt, valueAt } from '../../../core/values';
import { isActive, isProxied, type Platform, type RuleContext, type Topology } from '../../../model';
import { missingProxy, unusedCa } from '../../shared/rules';
import { INFRA_ENV_TYPE, unproxiedInfraEnv } from '../common';
import { ANY_OPENSHIFT } from '../outside';
import { AGENT_INSTALL, CLUSTER_INSTANCE, readAgentClusterInstall, readClusterInstance, readSiteConfig } from './read';

/** internal/templates of stolostron/siteconfig. */
export function usesTemplates({ object }: Topology, prefix: string): boolean {
  return fieldsAt(object, ['spec', 'templateRefs'], 'name').some(({ value }) => value.startsWith(prefix));
}

function withoutProxy(topology: Topology, { inventory }: RuleContext): Problem[] {
  const { object, settings } = topology;
  const [setting] = settings.filter(isActive);
  if (!setting) return [];
  if (usesTemplates(topology, 'hcp-')) {
    const message = 'The hosted-cluster templates give this proxy to the InfraEnv only, so the HostedCluster has none.';
    return [
      {
        severity: 'warning',
        message,
        fix: "Use templates of your own, which set the HostedCluster's spec.configuration.proxy.",
        place: setting.place,
      },
    ];
  }
  const name = stringAt(object, ['spec', 'clusterDeploymentRef', 'name']);
  const infraEnvs =
    name === undefined ? [] : inventory.where(INFRA_ENV_TYPE, ['spec', 'clusterRef', 'name'], name, object);
  return infraEnvs.flatMap((each) => unproxiedInfraEnv(each, object));
}

function ignoredCa(topology: Topology): Problem[] {
  const { object, trust } = topology;
  const place = { object, path: ['spec', 'caBundleRef'] };
  if (!isProxied(topology) || !valueAt(object, place.path) || trust.length > 0 || !usesTemplates(topology, 'ai-'))
    return [];
  const message = "The assisted installer's templates ignore caBundleRef, so the cluster never trusts this CA.";
  return [{ severity: 'warning', message, fix: 'Give it as additionalTrustBundle in installConfigOverrides.', place }];
}

export const assisted: Platform = {
  id: 'assisted',
  formats: [
    {
      name: 'Assisted installer and ZTP',
      judged:
        "what it refuses, the InfraEnv's proxy, and the CA in the overrides. It adds the cluster's domain and networks",
      notJudged: 'a proxy within the overrides; templates of your own',
    },
  ],
  readers: {
    [AGENT_INSTALL]: readAgentClusterInstall,
    [CLUSTER_INSTANCE]: readClusterInstance,
    'SiteConfig.ran.openshift.io': readSiteConfig,
  },
  egress: () => ANY_OPENSHIFT,
  companions: /apiVersion: hive\.openshift\.io/,
  rules: [
    { ...missingProxy, check: withoutProxy },
    { ...unusedCa, check: ignoredCa },
  ],
};
