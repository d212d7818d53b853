/** CAs beside the proxy's, such as a mirror's. */
import { CaBundle, checkManifests, ClusterProxy } from 'cdk8s-noproxy';
import { loadAll } from 'js-yaml';
import { join } from 'node:path';
import { cli } from '../support/cli';
import {
  errorOf,
  HOSTED,
  hosted,
  include,
  kubeadm,
  proxy,
  proxyWith,
  rulesOf,
  synth,
  trustedCa,
  vks,
} from '../support/clusters';
import { certificate, fixture, read } from '../support/files';
import { edited, fleetFile } from '../support/fleets';

const MIRROR_CA = certificate('odd-subject');
const additionalTrustedCa = CaBundle.fromPem(MIRROR_CA);
const holds = (text) => [trustedCa.pem, MIRROR_CA].map((pem) => text.includes(pem));

/** Whether trustedCA, and then additionalTrustBundle, holds the proxy's CA and the mirror's. */
function bundlesOf(objects) {
  const { spec } = objects.find(({ kind }) => kind === 'HostedCluster');
  return [spec.configuration?.proxy.trustedCA, spec.additionalTrustBundle].map(
    (ref) => ref && holds(objects.find(({ metadata }) => metadata.name === ref.name).data['ca-bundle.crt']),
  );
}

test.each([
  [
    proxy,
    [
      [true, false],
      [true, true],
    ],
  ],
  [proxyWith({ trustedCa: undefined }), [undefined, [false, true]]],
  [undefined, [undefined, [false, true]]],
])("case %#: a hosted cluster's additionalTrustBundle has them", (site, expected) => {
  const { objects, construct } = hosted({ proxy: site, additionalTrustedCa });
  expect([bundlesOf(objects), rulesOf(construct.findings, 'error')]).toEqual([expected, []]);
});

test.each([[proxy], [undefined]])('case %#: VKS and kubeadm nodes trust them', (site) => {
  const expected = [site !== undefined, true];
  const secret = vks({ proxy: site, additionalTrustedCa, clusterClass: 'ours' }).one('Secret');
  expect(
    holds(
      Object.values(secret.data)
        .map((value) => atob(atob(value)))
        .join(''),
    ),
  ).toEqual(expected);
  const { files, preKubeadmCommands } = kubeadm({ proxy: site, additionalTrustedCa, os: 'rhel' }).one(
    'KubeadmConfigTemplate',
  ).spec.template.spec;
  expect(holds(files.map(({ content }) => content).join(''))).toEqual(expected);
  expect(preKubeadmCommands.slice(0, 3)).toEqual([
    'update-ca-trust extract',
    'systemctl daemon-reload',
    'systemctl restart containerd',
  ]);
});

test('a bundle that is only referred to cannot be joined', () => {
  const existing = CaBundle.existing('ours');
  for (const props of [
    { additionalTrustedCa: existing },
    { additionalTrustedCa, proxy: proxyWith({ trustedCa: existing }) },
  ])
    expect(errorOf(() => vks(props))).toMatch(/additionalTrustedCa: A CA bundle that refers to an existing object/);
});

test('a fleet file gives them as paths', () => {
  const synthWith = (value) => {
    const file = fleetFile(edited('    name: blue\n', `$&    additionalTrustedCa: ${value}\n`));
    return { ...cli(['synth', file, '--out', join(file, '..', 'out')]), out: join(file, '..', 'out') };
  };
  expect(
    bundlesOf(
      loadAll(read(synthWith(`['${fixture('certificates', 'odd-subject.pem')}']`).out, 'blue.clusters.yaml')),
    )[1],
  ).toEqual([true, true]);
  expect(synthWith('gone.pem')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/additionalTrustedCa: .*gone\.pem cannot be read/),
  });
  expect(synthWith('{ a: b }')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/additionalTrustedCa: A map is not/),
  });
});

describe("a user's cluster that trusts its mirror's CA", () => {
  const own = hosted({ proxy: undefined, additionalTrustedCa, trustedCaName: 'user-ca-bundle' }).objects;
  const through = (objects, props = {}) =>
    synth((chart) => {
      include(chart, objects);
      const construct = new ClusterProxy(chart, 'proxy', {
        proxy,
        managementAppsDomain: HOSTED.managementAppsDomain,
        ...props,
      });
      construct.applyTo(chart);
      return construct;
    });

  test("gets the proxy's CA in both fields, and a second run changes nothing", () => {
    const { objects, construct } = through(own);
    expect([bundlesOf(objects), construct.findings]).toEqual([
      [
        [true, false],
        [true, true],
      ],
      [],
    ]);
    expect(through(objects).objects).toEqual(objects);
  });

  test('is warned if its own bundle lacks that CA, and runs on as it is', () => {
    const { objects: renamed } = through(own);
    renamed.find(({ kind }) => kind === 'HostedCluster').spec.additionalTrustBundle = own[0].spec.additionalTrustBundle;
    const { objects, construct } = through(renamed);
    expect(bundlesOf(objects)[1]).toEqual([false, true]);
    expect([rulesOf(construct.findings), rulesOf(checkManifests(objects))]).toEqual([['unused-ca'], ['unused-ca']]);
    expect(through(objects).objects).toEqual(objects);
  });

  test('is refused when its bundle is not among the objects', () => {
    expect(() => through(own.filter(({ kind }) => kind !== 'ConfigMap'))).toThrow(/additionalTrustBundle.*left-alone/);
  });
});
