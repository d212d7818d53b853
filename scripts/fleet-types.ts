/** The fleet file's own keys as types, so that their doc comments can be read like those of the props. */
import type * as z from 'zod';
import { fleetOutlineSchema, fleetProxySchema } from '../src/fleet/schema';
import { ownClusterSchema } from '../src/generate/recipes';

export type FleetOutline = z.input<typeof fleetOutlineSchema>;
export type FleetProxy = z.input<typeof fleetProxySchema>;

export type FleetClusterProxy = z.input<typeof ownClusterSchema>;
