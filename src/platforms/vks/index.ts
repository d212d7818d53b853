import type { Platform } from '../../model';
import { vksEffects } from './effects';
import { readVksClusters, type VksSubject } from './read';

export const vks: Platform<VksSubject> = { read: readVksClusters, effects: vksEffects };
