apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/load-balancers: 10.20.30.0/24
    cdk8s-noproxy/machines: 10.244.0.0/20
    cdk8s-noproxy/supervisor: 10.20.0.0/24
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: green
  namespace: team-a
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - 192.168.0.0/16
    serviceDomain: cluster.local
    services:
      cidrBlocks:
        - 10.96.0.0/12
  topology:
    class: builtin-generic-v3.4.0
    classNamespace: vmware-system-vks-public
    controlPlane:
      replicas: 3
    variables:
      - name: vmClass
        value: best-effort-medium
      - name: storageClass
        value: vsan-default
      - name: osConfiguration
        value:
          systemProxy:
            http: http://proxy.example.com:8080
            https: http://proxy.example.com:8080
            noProxy:
              - .cluster.local
              - .corp.example.com
              - .svc
              - localhost
              - 10.20.0.0/24
              - 10.20.30.0/24
              - 10.96.0.0/12
              - 10.244.0.0/20
              - 127.0.0.1
              - 192.168.0.0/16
          trust:
            additionalTrustedCAs:
              - caCert:
                  secretRef:
                    key: ca-bundle.crt
                    name: our-ca
    version: v1.33.1+vmware.1-fips-vkr.2
    workers:
      machineDeployments:
        - class: node-pool
          name: workers
          replicas: 2
