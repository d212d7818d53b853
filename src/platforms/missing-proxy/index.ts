/** One rule for what has no proxy, though its neighbour has. Nothing here inherits one. */
import { type Rule } from '../../model';
import { missingProxy } from '../shared/rules';
import { services, machines, talosMachines } from './machines';
import { controllers, components, containers, rancherAgent, crossplane } from './pods';

export { SERVICE_FILES } from './machines';
export { OUTSIDE_CONTROLLERS } from './pods';

const FINDERS = [services, machines, talosMachines, controllers, components, containers, rancherAgent, crossplane];

export const withoutProxy: Rule = {
  ...missingProxy,
  findsAbsentProxy: true,
  check: (topology, context) => FINDERS.flatMap((find) => find(topology, context)),
};
