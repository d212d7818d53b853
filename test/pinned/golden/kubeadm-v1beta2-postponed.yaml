apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/acknowledge.unverified-vcenter: It runs that way.
    cdk8s-noproxy/machines: 10.20.40.0/24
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
  controlPlaneEndpoint:
    host: 10.20.40.10
    port: 6443
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: red
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: VSphereCluster
    name: red
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereCluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red
  namespace: team-b
spec:
  controlPlaneEndpoint:
    host: 10.20.40.10
    port: 6443
  identityRef:
    kind: Secret
    name: red-vcenter
  server: vcenter.example.net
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
    clusterConfiguration:
      controllerManager:
        extraArgs:
          - name: cloud-provider
            value: external
    files:
      - content: |
          apiVersion: v1
          kind: Pod
          metadata:
            name: kube-vip
            namespace: kube-system
          spec:
            hostNetwork: true
            containers:
              - name: kube-vip
                image: "ghcr.io/kube-vip/kube-vip:v0.6.4"
                args: [manager]
                env:
                  - name: address
                    value: "10.20.40.10"
                  - name: port
                    value: "6443"
                  - name: vip_interface
                    value: ""
                  - name: vip_cidr
                    value: "32"
                  - name: vip_arp
                    value: "true"
                  - name: vip_leaderelection
                    value: "true"
                  - name: cp_enable
                    value: "true"
                  - name: cp_namespace
                    value: "kube-system"
                securityContext:
                  capabilities:
                    add: [NET_ADMIN, NET_RAW]
                volumeMounts:
                  - name: kubeconfig
                    mountPath: /etc/kubernetes/admin.conf
                  - name: hosts
                    mountPath: /etc/hosts
            volumes:
              - name: kubeconfig
                hostPath:
                  path: /etc/kubernetes/admin.conf
              - name: hosts
                hostPath:
                  path: /etc/kube-vip.hosts
                  type: File
        owner: root:root
        path: /etc/kubernetes/manifests/kube-vip.yaml
        permissions: "0644"
      - content: |
          127.0.0.1 localhost kubernetes
        owner: root:root
        path: /etc/kube-vip.hosts
        permissions: "0644"
      - content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
        owner: root:root
        path: /etc/systemd/system/containerd.service.d/http-proxy.conf
        permissions: "0644"
      - content: |
          [Service]
          Environment="HTTP_PROXY=http://proxy.example.com:8080"
          Environment="http_proxy=http://proxy.example.com:8080"
          Environment="HTTPS_PROXY=http://proxy.example.com:8080"
          Environment="https_proxy=http://proxy.example.com:8080"
          Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          Environment="no_proxy=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
        owner: root:root
        path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
        permissions: "0644"
      - content: |
          -----BEGIN CERTIFICATE-----
          MIIByzCCAXGgAwIBAgIUdUKCW5Y8gd1zgF9IOxz0lVwRdGYwCgYIKoZIzj0EAwIw
          MjEVMBMGA1UECgwMRXhhbXBsZSBDb3JwMRkwFwYDVQQDDBBFeGFtcGxlIFByb3h5
          IENBMCAXDTI2MTIyNTA1MTE0NFoYDzIwNTEwODE2MDUxMTQ0WjAyMRUwEwYDVQQK
          DAxFeGFtcGxlIENvcnAxGTAXBgNVBAMMEEV4YW1wbGUgUHJveHkgQ0EwWTATBgcq
          hkjOPQIBBggqhkjOPQMBBwNCAARTt95C2y3smrhoPBaBnsbqki3M5LUTrvcytSAk
          AExMWnfv2YMjouJ11DhhP0cjE8C1Rq3nfOWjQwA00aWuXMV+o2MwYTAdBgNVHQ4E
          FgQUaZ0LzlzjVlzBOnyFUnjujgQj+rowHwYDVR0jBBgwFoAUaZ0LzlzjVlzBOnyF
          UnjujgQj+rowDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwCgYIKoZI
          zj0EAwIDSAAwRQIgDmcBAhxwU8FIi5klpCvXo8d2+t64+GelpCfBlmMewYoCIQDr
          NYzmZQHpTgNmpWHCcq/gtERrLh8s4qAHhDfx1TJUSw==
          -----END CERTIFICATE-----
        owner: root:root
        path: /usr/local/share/ca-certificates/proxy-ca-d1410386.crt
        permissions: "0644"
    initConfiguration:
      localAPIEndpoint:
        bindPort: 6443
      nodeRegistration:
        kubeletExtraArgs:
          - name: cloud-provider
            value: external
        name: "{{ local_hostname }}"
    joinConfiguration:
      controlPlane:
        localAPIEndpoint:
          bindPort: 6443
      nodeRegistration:
        kubeletExtraArgs:
          - name: cloud-provider
            value: external
        name: "{{ local_hostname }}"
    preKubeadmCommands:
      - update-ca-certificates
      - systemctl daemon-reload
      - systemctl restart containerd
      - hostnamectl set-hostname "{{ ds.meta_data.hostname }}"
      - echo "127.0.0.1 {{ ds.meta_data.hostname }} {{ local_hostname }}" >> /etc/hosts
      - "if [ -f /run/kubeadm/kubeadm.yaml ]; then sed -i 's#path: /etc/kubernetes/admin.conf#path: /etc/kubernetes/super-admin.conf#' /etc/kubernetes/manifests/kube-vip.yaml; fi"
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: VSphereMachineTemplate
        name: red-control-plane-392ec698
  replicas: 3
  version: v1.33.1
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-control-plane-392ec698
  namespace: team-b
spec:
  template:
    spec:
      cloneMode: fullClone
      datacenter: dc1
      diskGiB: 25
      memoryMiB: 8192
      network:
        devices:
          - dhcp4: true
            networkName: vms
      numCPUs: 2
      server: vcenter.example.net
      template: node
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
          name: red-workers-b5d54184
      clusterName: red
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: VSphereMachineTemplate
        name: red-workers-392ec698
      version: v1.33.1
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-workers-b5d54184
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
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          owner: root:root
          path: /etc/systemd/system/containerd.service.d/http-proxy.conf
          permissions: "0644"
        - content: |
            [Service]
            Environment="HTTP_PROXY=http://proxy.example.com:8080"
            Environment="http_proxy=http://proxy.example.com:8080"
            Environment="HTTPS_PROXY=http://proxy.example.com:8080"
            Environment="https_proxy=http://proxy.example.com:8080"
            Environment="NO_PROXY=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
            Environment="no_proxy=.cluster.local,.corp.example.com,.svc,localhost,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,127.0.0.1,192.168.0.0/16"
          owner: root:root
          path: /etc/systemd/system/kubelet.service.d/http-proxy.conf
          permissions: "0644"
        - content: |
            -----BEGIN CERTIFICATE-----
            MIIByzCCAXGgAwIBAgIUdUKCW5Y8gd1zgF9IOxz0lVwRdGYwCgYIKoZIzj0EAwIw
            MjEVMBMGA1UECgwMRXhhbXBsZSBDb3JwMRkwFwYDVQQDDBBFeGFtcGxlIFByb3h5
            IENBMCAXDTI2MTIyNTA1MTE0NFoYDzIwNTEwODE2MDUxMTQ0WjAyMRUwEwYDVQQK
            DAxFeGFtcGxlIENvcnAxGTAXBgNVBAMMEEV4YW1wbGUgUHJveHkgQ0EwWTATBgcq
            hkjOPQIBBggqhkjOPQMBBwNCAARTt95C2y3smrhoPBaBnsbqki3M5LUTrvcytSAk
            AExMWnfv2YMjouJ11DhhP0cjE8C1Rq3nfOWjQwA00aWuXMV+o2MwYTAdBgNVHQ4E
            FgQUaZ0LzlzjVlzBOnyFUnjujgQj+rowHwYDVR0jBBgwFoAUaZ0LzlzjVlzBOnyF
            UnjujgQj+rowDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwCgYIKoZI
            zj0EAwIDSAAwRQIgDmcBAhxwU8FIi5klpCvXo8d2+t64+GelpCfBlmMewYoCIQDr
            NYzmZQHpTgNmpWHCcq/gtERrLh8s4qAHhDfx1TJUSw==
            -----END CERTIFICATE-----
          owner: root:root
          path: /usr/local/share/ca-certificates/proxy-ca-d1410386.crt
          permissions: "0644"
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - name: cloud-provider
              value: external
          name: "{{ local_hostname }}"
      preKubeadmCommands:
        - update-ca-certificates
        - systemctl daemon-reload
        - systemctl restart containerd
        - hostnamectl set-hostname "{{ ds.meta_data.hostname }}"
        - echo "127.0.0.1 {{ ds.meta_data.hostname }} {{ local_hostname }}" >> /etc/hosts
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: VSphereMachineTemplate
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: red-workers-392ec698
  namespace: team-b
spec:
  template:
    spec:
      cloneMode: fullClone
      datacenter: dc1
      diskGiB: 25
      memoryMiB: 8192
      network:
        devices:
          - dhcp4: true
            networkName: vms
      numCPUs: 2
      server: vcenter.example.net
      template: node
