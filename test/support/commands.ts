/** The commands on objects, for tests that make their input in code. */
import { dump, loadAll } from 'js-yaml';
import { joinHostPort } from '../../src/core/network';
import { cliJson } from './cli';
import { fixture, read } from './files';

export const objectsOf = (name) => loadAll(read(fixture(`inputs/${name}.yaml`)));
export const asYaml = (objects) => objects.map((object) => dump(object, { lineWidth: -1 })).join('---\n');
export const asInput = (objects) => ({ input: asYaml(objects) });
export const explain = (objects) => Object.values(cliJson(['explain', '-'], asInput(objects))).flat();
export const rowsOf = (explanations) => explanations.flatMap(({ lists }) => lists.flatMap(({ routes }) => routes));
export const routesOf = (objects) => rowsOf(explain(objects));
/** A row's destination as check's messages spell it. */
export const addressOf = ({ destination, port }) =>
  destination.includes('/') ? destination : joinHostPort(destination, port);
