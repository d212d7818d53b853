import type { Diagnostic } from '../../core/documents';
import type { ProxyValues } from '../../core/environment';
import { CorporateProxy } from '../../core/props/corporate-proxy';
import type { Json } from '../../core/values';
import type { ClientId } from '../clients';

export interface ExportedSettings {
  readonly values: Required<ProxyValues>;
  readonly pem?: string;
  readonly existingCaName?: string;
  readonly name: string;
  readonly namespace?: string;
  readonly pullSecret: string;
  readonly managementAppsDomain?: string;
}

/** One format of `export`. */
export interface ExportWriter {
  /** Whom the list is spelled for, unless the user says. Absent where the format has one reader. */
  readonly clients?: readonly ClientId[];
  /** What its reader would refuse or miss. */
  check?(proxy: CorporateProxy, entries: readonly string[], managementAppsDomain?: string): Diagnostic[];
  /** Text, or documents to be written as YAML. */
  write(settings: ExportedSettings): string | Json[];
}
