/** What `probe` refuses before it dials anything. The wire suite has the rest. */
import { probe } from '../../src/egress/probe';
import { cli } from '../support/cli';
import { FLEET_FILE } from '../support/files';

const env = { https_proxy: '', HTTPS_PROXY: '', http_proxy: '', HTTP_PROXY: '' };
const PROXY = ['--proxy', 'http://127.0.0.1:9'];

test.each([
  [[], /Name a fleet file/],
  [PROXY, /--url or --image/],
  [[...PROXY, '--url', 'ftp://a.test'], /--url: .* is not an HTTP URL/],
  [[...PROXY, '--image', 'Not An Image'], /not an image reference/],
  [[...PROXY, '--url', 'a.test', '--ca', 'gone.pem'], /gone\.pem cannot be read/],
  [[...PROXY, '--url', 'a.test', '--timeout', 'long'], /number of seconds/],
  [[...PROXY, '--url', 'a.test', '--direct'], /need a fleet file/],
  [['--proxy', 'socks5://jo:s3cret@127.0.0.1:9', '--url', 'a.test'], /^(?!.*s3cret).*not the URL of an HTTP proxy/],
  [[FLEET_FILE, '--cluster', 'lab'], /shows no proxy/],
])('%j is wrong usage', (flags, cause) => {
  expect(cli(['probe', ...flags], { env })).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(cause),
  });
});

test('a timeout that is no whole number of milliseconds is taken', async () => {
  expect(await probe([], [], 0.27, () => undefined)).toEqual({ checks: [], notes: [], isWhole: true });
});
