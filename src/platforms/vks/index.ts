import type { Platform } from '../../model';
import { vksEffects } from './effects';
import { readVksClusters, type VksTopology } from './read';

export const vks: Platform<VksTopology> = { read: readVksClusters, effects: vksEffects };
