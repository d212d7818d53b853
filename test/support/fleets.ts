import { join } from 'node:path';
import { CA_FILE, certificate, FLEET_FILE, read, scratch } from './files';

export const FLEET = read(FLEET_FILE);

/** A fleet file in a new folder, with the CA files beside it. */
export const fleetFile = (text = FLEET) =>
  join(
    scratch({ 'fleet.yaml': text, 'proxy-ca.pem': read(CA_FILE), 'next-ca.pem': certificate('next-ca') }),
    'fleet.yaml',
  );

/** The example fleet, with one piece of its text replaced. */
export function edited(from, to, text = FLEET) {
  const result = text.replace(from, to);
  if (result === text) throw new Error(`The fleet has no ${from}`);
  return result;
}

export const WITH_LOGIN = edited(
  '    apiServer: { host: api.blue',
  '    proxy: { credentials: { username: jo, passwordEnv: PROXY_PASSWORD } }\n    acknowledge: { exposed-credentials: It is encrypted., encoded-credentials: It is tested. }\n$&',
);
