# A fleet file as a user of the first release has it. It is never edited.
version: 1

proxy:
  httpProxy: http://proxy.example.com:8080
  noProxy: [.corp.example.com]
  trustedCa: ../../examples/proxy-ca.pem

defaults: # per kind; a cluster's own keys win, maps merge, lists replace
  HostedCluster:
    namespace: clusters
    releaseImage: quay.io/openshift-release-dev/ocp-release:4.20.4-multi
    baseDomain: example.com
    managementAppsDomain: apps.mgmt.example.com

imageSetControllerTrust: true

clusters:
  - kind: HostedCluster
    name: blue
    platform: { type: KubeVirt }
    network: { machines: [10.128.0.0/14] } # the VMs live on the management cluster's pod network
    apiServer: { host: api.blue.example.com }
    nodePools: [{ name: workers, replicas: 2 }]

  - kind: HostedCluster
    name: edge
    proxy: { httpProxy: 'http://edge-proxy.example.com:3128' } # merged over the fleet's
    platform: { type: Agent, agentNamespace: hardware }
    network:
      pods: [10.132.0.0/14, 'fd01::/48']
      services: [172.31.0.0/16, 'fd02::/112']
      machines: [192.168.20.0/24, 'fd00:20::/64']
    apiServer: { host: api.edge.example.com, port: 7443 }
    registryMirrors: [{ source: quay.io/openshift-release-dev, mirror: 'mirror.example.net:8443/ocp' }]

  - kind: VksCluster
    name: green
    namespace: team-a
    clusterClass: builtin-generic-v3.4.0
    kubernetesVersion: v1.33.1+vmware.1-fips-vkr.2
    vmClass: best-effort-medium
    storageClass: vsan-default
    network:
      pods: [192.168.128.0/18]
      services: [10.96.0.0/16]
      machines: [10.244.0.0/20]
      loadBalancers: [10.20.30.0/24] # the API server gets its address from here
      supervisor: [10.20.0.0/24]
    nodePools: [{ name: workers, replicas: 3 }]

  - kind: KubeadmCluster
    name: red
    namespace: team-b
    capiVersion: v1beta2
    kubernetesVersion: v1.33.1
    os: ubuntu
    acknowledge: { unverified-vcenter: It runs that way. }
    platform:
      type: VSphere
      server: vcenter.example.net
      datacenter: dc1
      datastore: ds1
      network: VM Network
      template: ubuntu-2404-kube-v1.33.1
    network:
      pods: [192.168.0.0/16]
      services: [10.96.0.0/12]
      machines: [10.20.40.0/24]
    apiServer: { host: 10.20.40.10, port: 8443 }

  - kind: VksCluster
    name: lab
    namespace: team-a
    proxy: false # reaches its registry without one
    clusterClass: builtin-generic-v3.5.0
    kubernetesVersion: v1.34.1+vmware.1-vkr.4
    vmClass: best-effort-small
    storageClass: vsan-default
    network: { pods: [192.168.128.0/18], services: [10.96.0.0/16] }
