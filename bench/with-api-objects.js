// The same objects as bare ApiObjects. Arguments: a JSON file with them, and the output folder.
const { readFileSync } = require('node:fs');
const { ApiObject, App, Chart } = require('cdk8s');

const [file, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const chart = new Chart(app, 'fleet');
JSON.parse(readFileSync(file, 'utf8')).forEach((object, index) => new ApiObject(chart, `o${index}`, object));
app.synth();
