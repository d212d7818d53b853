import { chooseCluster } from '../fleet/loaded';
import { EXIT } from '../terminal';
import { injectInto, type InjectOptions, readPiped } from './run';

export async function run(path: string, options: InjectOptions): Promise<number> {
  const chosen = chooseCluster(path, options.cluster);
  const input = readPiped('Pipe them in, as in: helm template . | cdk8s-noproxy inject ...');
  return input ? injectInto(input, chosen, options) : EXIT.unusable;
}
