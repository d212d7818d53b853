import { succeed } from './cli';

/** Writes NAME.pem and NAME.key. */
function make(cwd, name, flags) {
  const request = `req -x509 -newkey rsa:2048 -nodes -days 400 -subj /O=Test/CN=${name} -keyout ${name}.key -out ${name}.pem`;
  succeed('openssl', [...request.split(' '), ...flags], { cwd });
}

/** With `parent`, an intermediate one. */
export function makeCa(cwd, name, parent) {
  const signer = parent ? ['-CA', `${parent}.pem`, '-CAkey', `${parent}.key`] : [];
  make(cwd, name, [...signer, '-addext', 'keyUsage=critical,keyCertSign,cRLSign']);
}

/** `names` are such as `DNS:a.test` and `IP:127.0.0.1`. */
export function makeServerCertificate(cwd, name, ca, names, more = []) {
  const extensions = ['basicConstraints=CA:FALSE', `subjectAltName=${names}`, ...more].flatMap((text) => [
    '-addext',
    text,
  ]);
  make(cwd, name, ['-CA', `${ca}.pem`, '-CAkey', `${ca}.key`, ...extensions]);
}
