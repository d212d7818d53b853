/** Each route gets one verdict, whichever command is asked. */
import { checkManifests } from 'cdk8s-noproxy';
import { dump, loadAll } from 'js-yaml';
import { cli, cliJson } from '../support/cli';
import { deployment, PROXY_URL, toEnv } from '../support/clusters';
import { fixture, read } from '../support/files';

const objectsOf = (name) => loadAll(read(fixture(`inputs/${name}.yaml`)));
const asInput = (objects) => ({ input: objects.map((object) => dump(object)).join('---\n') });
const explain = (objects) => Object.values(cliJson(['explain', '-'], asInput(objects))).flat();
const routesOf = (objects) =>
  explain(objects).flatMap((each) => [each, ...each.otherLists].flatMap(({ routes }) => routes));
const pod = (list, container = {}, annotations = {}) =>
  deployment(
    { env: toEnv({ http_proxy: PROXY_URL, https_proxy: PROXY_URL, no_proxy: list }), ...container },
    { metadata: { annotations } },
  );

test('of equal findings on a shared list the gravest stands, in either order', () => {
  const objects = objectsOf('shared-list');
  for (const input of [objects, objects.toReversed()])
    expect(checkManifests(input)).toMatchObject([{ severity: 'error', message: expect.stringContaining('cart:8080') }]);
});

test('explain shows the route of a second container that has the same list', () => {
  expect(routesOf(objectsOf('two-containers')).filter(({ verdict }) => verdict === 'wrong')).toMatchObject([
    { destination: 'cart:8080', goes: 'proxy' },
  ]);
});

test('where the clients of one list part ways, each way has a row', () => {
  const objects = [
    pod(
      '10.0.0.0/8,.svc,.cluster.local,localhost,127.0.0.1',
      { args: ['http://10.1.2.3'] },
      { 'cdk8s-noproxy/clients': 'curl,python-urllib' },
    ),
  ];
  expect(routesOf(objects).filter(({ destination }) => destination === '10.1.2.3')).toMatchObject([
    { client: 'python-urllib', goes: 'proxy', verdict: 'wrong' },
    { client: 'curl', goes: 'direct', verdict: 'right' },
  ]);
});

test("a list of names alone misses the API server's Service, wherever that is", () => {
  const verdictWith = (list) => routesOf([pod(list)]).find(({ purpose }) => purpose === 'api-service').verdict;
  expect([verdictWith('.svc'), verdictWith('.svc,10.96.0.0/12')]).toEqual(['wrong', 'unknown']);
  expect(cli(['explain', '-'], asInput([pod('.svc,10.96.0.0/12')])).stdout).toMatch(
    /unknown .*missing: the address, which cdk8s-noproxy\/services can give/,
  );
});
