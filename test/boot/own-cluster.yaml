# A cluster that its user keeps by hand, with no proxy on its nodes. Its API server has one, for an identity provider.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: { name: own, namespace: team-c }
spec:
  clusterNetwork:
    pods: { cidrBlocks: [192.168.0.0/16] }
    services: { cidrBlocks: [10.96.0.0/12] }
  controlPlaneEndpoint: { host: api.red.example.com, port: 6443 }
  controlPlaneRef: { apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: own }
  infrastructureRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: Metal3Cluster, name: own }
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: { name: own, namespace: team-c }
spec:
  version: v1.34.3
  replicas: 1
  machineTemplate:
    infrastructureRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: Metal3MachineTemplate, name: own }
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        # The tests restart it, and with this flag it does not wait for open watches.
        extraArgs: { shutdown-send-retry-after: 'true' }
        extraEnvs:
          - { name: HTTP_PROXY, value: 'http://proxy.example.com:8080' }
          - { name: HTTPS_PROXY, value: 'http://proxy.example.com:8080' }
          - { name: NO_PROXY, value: localhost }
    files:
      - { path: /etc/motd, content: Ours }
    preKubeadmCommands: [cp /etc/motd /etc/issue]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: { name: own-workers, namespace: team-c }
spec:
  clusterName: own
  selector: {}
  template:
    spec:
      clusterName: own
      version: v1.34.3
      bootstrap:
        configRef: { apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: own-workers }
      infrastructureRef: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: Metal3MachineTemplate, name: own }
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: { name: own-workers, namespace: team-c }
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration: { kubeletExtraArgs: { node-labels: pool=own } }
