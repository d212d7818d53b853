import { join } from 'node:path';
import { CaBundle, CorporateProxy } from 'cdk8s-noproxy';

/** One value for the whole site. It lists only the site's own names: what a cluster needs is derived. */
export const proxy = new CorporateProxy({
  httpProxy: 'http://proxy.example.com:8080',
  noProxy: ['.corp.example.com'],
  trustedCa: CaBundle.fromFile(join(__dirname, 'proxy-ca.pem')),
});
