# A cluster that other code makes, with no proxy. cluster-proxy.ts adds one.
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata:
  name: amber
  namespace: clusters
spec:
  release:
    image: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
  pullSecret:
    name: amber-pull-secret
  dns:
    baseDomain: example.com
  platform:
    type: KubeVirt
    kubevirt: {}
  networking:
    machineNetwork: [{ cidr: 10.128.0.0/14 }]
    clusterNetwork: [{ cidr: 10.136.0.0/14 }]
    serviceNetwork: [{ cidr: 172.29.0.0/16 }]
  services:
    - { service: APIServer, servicePublishingStrategy: { type: LoadBalancer } }
    - { service: Ignition, servicePublishingStrategy: { type: Route } }
    - { service: Konnectivity, servicePublishingStrategy: { type: Route } }
    - { service: OAuthServer, servicePublishingStrategy: { type: Route } }
