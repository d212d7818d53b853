# A running cluster that its user has given a proxy by hand. The test fills in what is in angle brackets.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: { name: shop, namespace: prod }
spec:
  clusterNetwork:
    pods: { cidrBlocks: [192.168.0.0/16] }
    services: { cidrBlocks: [10.96.0.0/12] }
  controlPlaneEndpoint: { host: api.corp.example.com, port: 6443 }
  controlPlaneRef: { apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: shop }
  infrastructureRef: { apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3Cluster, name: shop }
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: { name: shop, namespace: prod }
spec:
  version: v1.34.3
  replicas: 1
  machineTemplate:
    spec:
      infrastructureRef: { apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3MachineTemplate, name: shop }
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        extraEnvs:
          - { name: HTTP_PROXY, value: '<PROXY>' }
          - { name: HTTPS_PROXY, value: '<PROXY>' }
          - { name: NO_PROXY, value: '<LIST>' }
    files:
      - path: /etc/systemd/system/containerd.service.d/http-proxy.conf
        content: |
          [Service]
          Environment="HTTP_PROXY=<PROXY>" "HTTPS_PROXY=<PROXY>"
          Environment="NO_PROXY=<LIST>"
      - path: /etc/systemd/system/kubelet.service.d/proxy.conf
        content: |
          [Service]
          Environment=http_proxy=<PROXY>
          Environment=https_proxy=<PROXY>
          Environment=no_proxy=<LIST>
      - path: /etc/apt/apt.conf.d/90proxy
        content: |
          Acquire::http::Proxy "<PROXY>";
          Acquire::https::Proxy "<PROXY>";
      - path: /etc/environment
        append: true
        content: |
          http_proxy=<PROXY>
          https_proxy=<PROXY>
          no_proxy=<LIST>
      - { path: /usr/local/share/ca-certificates/company.crt, content: <CA> }
      - { path: /etc/apt/sources.list, content: 'deb [trusted=yes] https://www.example.org/downloads ./' }
    preKubeadmCommands:
      - update-ca-certificates
      - systemctl daemon-reload
      - systemctl restart containerd
      - apt-get update && apt-get install -y agent
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: { name: shop-workers, namespace: prod }
spec:
  clusterName: shop
  replicas: 1
  selector: { matchLabels: { pool: workers } }
  template:
    metadata: { labels: { pool: workers } }
    spec:
      clusterName: shop
      version: v1.34.3
      bootstrap:
        configRef: { apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: shop-workers }
      infrastructureRef: { apiGroup: infrastructure.cluster.x-k8s.io, kind: Metal3MachineTemplate, name: shop }
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: { name: shop-workers, namespace: prod }
spec:
  template:
    spec:
      files:
        - path: /etc/systemd/system/containerd.service.d/http-proxy.conf
          content: |
            [Service]
            Environment="HTTP_PROXY=<PROXY>" "HTTPS_PROXY=<PROXY>"
            Environment="NO_PROXY=<LIST>"
        - path: /etc/systemd/system/kubelet.service.d/proxy.conf
          content: |
            [Service]
            Environment=http_proxy=<PROXY>
            Environment=https_proxy=<PROXY>
            Environment=no_proxy=<LIST>
        - path: /etc/apt/apt.conf.d/90proxy
          content: |
            Acquire::http::Proxy "<PROXY>";
            Acquire::https::Proxy "<PROXY>";
        - path: /etc/environment
          append: true
          content: |
            http_proxy=<PROXY>
            https_proxy=<PROXY>
            no_proxy=<LIST>
        - { path: /usr/local/share/ca-certificates/company.crt, content: <CA> }
        - { path: /etc/apt/sources.list, content: 'deb [trusted=yes] https://www.example.org/downloads ./' }
      preKubeadmCommands:
        - update-ca-certificates
        - systemctl daemon-reload
        - systemctl restart containerd
        - apt-get update && apt-get install -y agent
