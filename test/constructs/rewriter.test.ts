/** What `applyTo` does across charts, and to objects that are none of its business. */
import { App, Chart, JsonPatch } from 'cdk8s';
import { ClusterProxy, WorkloadProxy } from 'cdk8s-noproxy';
import { Construct } from 'constructs';
import { deployment, hosted, include, proxy, synth } from '../support/clusters';

const props = { proxy, network: { services: ['10.96.0.0/12'] } };

describe('each chart holds the CA that its pods mount', () => {
  const configMapsBy = (apply) => {
    const app = new App();
    const charts = ['staging', 'prod'].map((name) => new Chart(app, name));
    for (const chart of charts) include(chart, [deployment()]);
    apply(app, charts);
    app.synthYaml();
    return charts.map((chart) => chart.toJson().filter(({ kind }) => kind === 'ConfigMap').length);
  };

  test.each([
    [
      'with a WorkloadProxy for each',
      (_, charts) => charts.forEach((chart) => new WorkloadProxy(chart, 'proxy', props).applyTo(chart)),
    ],
    ['with one for the app', (app, [chart]) => new WorkloadProxy(chart, 'proxy', props).applyTo(app)],
    [
      'when one of the charts has it already',
      (app, [chart]) => {
        const earlier = synth((own) => {
          include(own, [deployment()]);
          new WorkloadProxy(own, 'proxy', props).applyTo(own);
        });
        include(new Construct(chart, 'kept'), earlier.all('ConfigMap'));
        new WorkloadProxy(chart, 'proxy', props).applyTo(app);
      },
    ],
  ])('%s', (_, apply) => {
    expect(configMapsBy(apply)).toEqual([1, 1]);
  });
});

test.each([
  ['WorkloadProxy', (chart) => new WorkloadProxy(chart, 'proxy', props)],
  ['ClusterProxy', (chart) => new ClusterProxy(chart, 'proxy', { proxy })],
])('%s leaves a null where it is, in what it configures and in what it does not', (_, make) => {
  const release = { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', spec: { values: {} } };
  const { objects } = synth((chart) => {
    const own = include(chart, [release, deployment(), ...hosted().objects]);
    for (const object of own.slice(0, 3)) object.addJsonPatch(JsonPatch.add('/spec/dropped', null));
    make(chart).applyTo(chart);
  });
  expect(objects.filter(({ spec }) => spec?.dropped === null).map(({ kind }) => kind)).toEqual([
    'HelmRelease',
    'Deployment',
    'HostedCluster',
  ]);
});
