import type { Route } from '..';
import type { Manifest } from '../../core/documents';
import type { ProxyValues } from '../../core/environment';
import type { ClientId } from '../clients';

export interface ExportedSettings {
  readonly values: Required<ProxyValues>;
  readonly pem?: string;
  readonly name: string;
  readonly namespace?: string;
  readonly pullSecret: string;
}

/** One format of `export`. */
export interface ExportWriter {
  /** Whom the list is spelled for, unless the user says. Absent where the format has one reader. */
  readonly clients?: readonly ClientId[];
  /** What its reader dials, beside what the list is given for. */
  routes?(managementAppsDomain: string | undefined): Route[];
  /** The document that is audited. With `takesProxyStep`, the proxy is still to be written into it. */
  build(settings: ExportedSettings): Manifest;
  readonly takesProxyStep?: boolean;
  /** It holds the certificates themselves, though that document can refer to them. */
  readonly needsPem?: boolean;
  /** The text, from that document and what was added to it. */
  print(objects: readonly Manifest[], settings: ExportedSettings): string;
}
