/** What a construct reads of the other objects in its app. */
import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { createInventory, type Manifest, objectsIn } from '../core/documents';
import { unique } from '../core/values';
import type { Route } from '../model';
import { concernsHub, managedRoutes, unwrapped, withGivenAddresses } from '../platforms/generators';

/** By a cluster construct's object, its props. */
export const givenProps = new WeakMap<ApiObject, unknown>();

/** Everything under the scopes that `applyTo` was given or, without any, under `fallback`. */
export function constructsUnder([...scopes]: Iterable<IConstruct>, ...fallback: IConstruct[]): IConstruct[] {
  return unique((scopes.length > 0 ? scopes : fallback).flatMap(({ node }) => node.findAll()));
}

export const isApiObject = (construct: IConstruct): construct is ApiObject => ApiObject.isApiObject(construct);

const manifestsOf = (each: ApiObject): Manifest[] => [...objectsIn(each.toJson())].map(({ object }) => object);

export function mayConcernHub({ apiVersion, kind, name }: ApiObject): boolean {
  return kind.endsWith('List') || concernsHub({ apiVersion, kind, metadata: { name } });
}

/** The objects that a hub's Proxy depends on. */
export function hubNeighboursAmong(objects: readonly ApiObject[]): Manifest[] {
  return objects.filter(mayConcernHub).flatMap(manifestsOf).map(unwrapped).filter(concernsHub);
}

/** What Cluster API's controllers connect to in the clusters among some objects. */
export function managedRoutesAmong(objects: readonly ApiObject[]): Route[] {
  const isManaged = ({ apiGroup, kind }: ApiObject): boolean =>
    /^(?!operator\.).*cluster\.x-k8s\.io$|metal3\.io$/.test(apiGroup) || /^Secret$|List$/.test(kind);
  const own = objects.filter(isManaged).flatMap((each) => withGivenAddresses(manifestsOf(each), givenProps.get(each)));
  return managedRoutes(createInventory(own));
}
