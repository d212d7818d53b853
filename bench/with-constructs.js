// The benchmark's clusters through the constructs. Arguments: how many, the CA file and the output folder.
const { App, Chart } = require('cdk8s');
const { CaBundle, CorporateProxy, HostedCluster } = require('../lib');

const [count, caFile, outdir] = process.argv.slice(2);
const proxy = new CorporateProxy({
  httpProxy: 'http://proxy.example.com:8080',
  noProxy: ['.corp.example.com'],
  trustedCa: CaBundle.fromFile(caFile),
});
const app = new App({ outdir });
const chart = new Chart(app, 'fleet');
for (let index = 0; index < Number(count); index++) {
  new HostedCluster(chart, `c${index}`, {
    proxy,
    releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.20.4-multi',
    baseDomain: 'example.com',
    managementAppsDomain: 'apps.mgmt.example.com',
    platform: { type: 'KubeVirt' },
    network: { machines: ['10.128.0.0/14'] },
    apiServer: { host: `api.c${index}.example.com` },
  });
}
app.synth();
