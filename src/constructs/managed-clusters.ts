import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { createInventory, type Manifest, objectsIn } from '../core/documents';
import type { Route } from '../model';
import { managedRoutes, withGivenAddresses } from '../platforms/generators';

/** By a cluster construct's object, its props. */
export const givenProps = new WeakMap<ApiObject, unknown>();

/** What Cluster API's controllers dial in the clusters among some constructs. */
export function managedRoutesAmong(constructs: readonly IConstruct[]): Route[] {
  const objects = constructs
    .filter((each) => ApiObject.isApiObject(each))
    .filter(
      ({ apiGroup, kind }) =>
        /^(?!operator\.).*cluster\.x-k8s\.io$|metal3\.io$/.test(apiGroup) || /^Secret$|List$/.test(kind),
    )
    .flatMap((each) => {
      const own: Manifest[] = [...objectsIn(each.toJson())].map(({ object }) => object);
      return withGivenAddresses(own, givenProps.get(each));
    });
  return managedRoutes(createInventory(objects));
}
