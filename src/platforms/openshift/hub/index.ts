import { fieldsAt, nameOf, NO_KIND, type Problem, typeOf } from '../../../core/documents';
import { type Comparison, type Effect, extend, type Platform, type Rule, type Topology } from '../../../model';
import { changeOf, changesCertificates, rolls } from '../../../model/reading';
import { incompleteProxy } from '../../../model/rules';
import {
  ENGINE_BUNDLE,
  IMAGE_SET_CONTROLLER,
  INFRA_ENV_CA,
  INFRA_ENV_TYPE,
  ONLY_AT_INSTALL,
  PROXY_TYPE,
} from '../common';
import { standaloneEgress } from '../internet';
import { keptByPolicy, unfilledLogin } from '../late-login';
import { installerUse, readInstallConfig } from './install-config';
import { readBuildDefaults, readInfraEnv, readProxy } from './read';

const VOLUMES = ['spec', 'template', 'spec', 'volumes'];

/** The network operator fills an injected ConfigMap with its own public roots, and adds only trustedCA. */
const missingHubCa: Rule = {
  id: 'missing-hub-ca',
  summary:
    "The image set controller mounts OpenShift's injected bundle, but the hub's Proxy has no trustedCA to put into it.",
  remedy: "Give the hub's Proxy a trustedCA with the proxy's CA, or use the method caCerts.",
  findsAbsentProxy: true,
  check({ object, trust }, { inventory }) {
    if (typeOf(object) !== PROXY_TYPE || trust.length > 0) return [];
    const controllers = inventory.ofType('Deployment.apps').filter((each) => nameOf(each) === IMAGE_SET_CONTROLLER);
    const mounted = controllers.flatMap((each) => fieldsAt(each, VOLUMES, 'configMap', 'name'));
    if (!mounted.some(({ value }) => value === ENGINE_BUNDLE)) return [];
    const message = `The image set controller mounts ${ENGINE_BUNDLE}, but this Proxy has no trustedCA, so the bundle holds only the public roots. Behind a proxy that re-signs TLS the console offers no release images.`;
    const at = { place: { object, path: ['spec'] }, prop: ['proxy', 'trustedCa'] };
    return [{ id: 'no-trusted-ca', severity: 'warning', message, fix: missingHubCa.remedy, ...at }];
  },
};

/** handleImageUpdate and reconcileBMH in internal/controller/controllers of openshift/assisted-service. */
const NEW_DISCOVERY_IMAGE =
  'makes a new discovery image. Hosts in discovery that the hub boots through their BMCs restart, and the others keep the old settings until you boot them from it';

function effects({ before, after, fields }: Comparison): Effect[] {
  const { kind } = after.object;
  if (kind === 'Build')
    return changeOf(fields.take('spec.buildDefaults'), 'none', 'reaches only the builds that start from now on');
  if (kind === 'InfraEnv')
    return changeOf(fields.take('spec.proxy', INFRA_ENV_CA), 'not-delivered', NEW_DISCOVERY_IMAGE);
  if (kind !== 'Proxy') return changeOf(fields.takeBelow([]), 'not-delivered', ONLY_AT_INSTALL);
  const causes = fields.take('spec.httpProxy', 'spec.httpsProxy', 'spec.noProxy', 'spec.trustedCA.name');
  // Unlike HyperShift, the network operator watches the ConfigMap's content.
  const reason =
    'The change of the CA reaches the nodes and the injected bundles, and the pods that watch those restart.';
  if (causes.length === 0 && changesCertificates(before, after)) return [{ impact: 'restarts-pods', reason }];
  return [...rolls([], causes), ...keptByPolicy(before.object, after.object)];
}

function misnamedProxy({ object, settings }: Topology): Problem[] {
  if (object.kind !== 'Proxy' || settings.length === 0 || nameOf(object) === 'cluster') return [];
  const message = 'OpenShift reads only the Proxy named cluster, so this one does nothing.';
  const place = { object, path: ['metadata', 'name'] };
  return [{ id: 'misnamed-proxy', severity: 'error', message, fix: 'Name it cluster.', place }];
}

export const openshift: Platform = {
  id: 'openshift',
  name: 'OpenShift, and `install-config.yaml`',
  readers: {
    [NO_KIND]: readInstallConfig,
    InstallConfig: readInstallConfig,
    [PROXY_TYPE]: readProxy,
    'Build.config.openshift.io': readBuildDefaults,
    [INFRA_ENV_TYPE]: readInfraEnv,
  },
  consumer: installerUse,
  companions: /baseDomain:| *(- )?name: cluster-image-set-controller/,
  egress: standaloneEgress,
  effects,
  rollsOnChange: true,
  templateKinds: ['InfraEnv'],
  machineGroups: ['machineconfiguration.openshift.io', 'machine.openshift.io'],
  rules: [extend(incompleteProxy, misnamedProxy), missingHubCa, unfilledLogin],
};
