apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/infrastructure-hosts: ironic.example.net
    cdk8s-noproxy/load-balancers: 10.20.30.0/24
    cdk8s-noproxy/machines: 10.20.40.0/24
    cdk8s-noproxy/os: photon
    cdk8s-noproxy/registry-mirrors: mirror.example.net
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red
  namespace: team-b
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 192.168.0.0/16
    serviceDomain: cluster.local
    services:
      cidrBlocks:
        - 10.96.0.0/12
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: red
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: Metal3Cluster
    name: own
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red
  namespace: team-b
spec:
  kubeadmConfigSpec:
    files:
      - content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,mirror.example.net,10.20.30.0/24,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,mirror.example.net,10.20.30.0/24,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
        owner: root:root
        path: /etc/systemd/system/containerd.service.d/http-proxy.conf
        permissions: "0644"
      - content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,mirror.example.net,10.20.30.0/24,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,mirror.example.net,10.20.30.0/24,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
        owner: root:root
        path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
        permissions: "0644"
      - contentFrom:
          secret:
            key: ca-bundle.crt
            name: our-ca
        owner: root:root
        path: /etc/ssl/certs/our-ca.pem
        permissions: "0644"
    initConfiguration:
      localAPIEndpoint:
        bindPort: 6443
      nodeRegistration:
        name: "{{ local_hostname }}"
    joinConfiguration:
      controlPlane:
        localAPIEndpoint:
          bindPort: 6443
      nodeRegistration:
        name: "{{ local_hostname }}"
    preKubeadmCommands:
      - rehash_ca_certificates.sh
      - systemctl daemon-reload
      - systemctl restart containerd
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: Metal3MachineTemplate
        name: own
  replicas: 3
  version: v1.33.1
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-workers
  namespace: team-b
spec:
  clusterName: red
  replicas: 2
  selector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: red
      cluster.x-k8s.io/deployment-name: red-workers
  template:
    metadata:
      labels:
        cluster.x-k8s.io/cluster-name: red
        cluster.x-k8s.io/deployment-name: red-workers
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: red-workers-52e64df0
      clusterName: red
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: Metal3MachineTemplate
        name: own
      version: v1.33.1
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-workers-52e64df0
  namespace: team-b
spec:
  template:
    spec:
      files:
        - content: |
            [Service]
            Environment="HTTP_PROXY=http://proxy.example.com:8080"
            Environment="http_proxy=http://proxy.example.com:8080"
            Environment="HTTPS_PROXY=http://proxy.example.com:8080"
            Environment="https_proxy=http://proxy.example.com:8080"
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,mirror.example.net,10.20.30.0/24,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,mirror.example.net,10.20.30.0/24,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          owner: root:root
          path: /etc/systemd/system/containerd.service.d/http-proxy.conf
          permissions: "0644"
        - content: |
            [Service]
            Environment="HTTP_PROXY=http://proxy.example.com:8080"
            Environment="http_proxy=http://proxy.example.com:8080"
            Environment="HTTPS_PROXY=http://proxy.example.com:8080"
            Environment="https_proxy=http://proxy.example.com:8080"
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,mirror.example.net,10.20.30.0/24,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,ironic.example.net,localhost,mirror.example.net,10.20.30.0/24,10.20.40.0/24,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          owner: root:root
          path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
          permissions: "0644"
        - contentFrom:
            secret:
              key: ca-bundle.crt
              name: our-ca
          owner: root:root
          path: /etc/ssl/certs/our-ca.pem
          permissions: "0644"
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
      preKubeadmCommands:
        - rehash_ca_certificates.sh
        - systemctl daemon-reload
        - systemctl restart containerd
