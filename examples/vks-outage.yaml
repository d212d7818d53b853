# A rollout of this cluster hangs in Provisioned. `cdk8s-noproxy check` says why.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: green
  namespace: team-a
  annotations:
    cdk8s-noproxy/machines: 10.244.0.0/20
    cdk8s-noproxy/supervisor: 10.20.0.0/24
spec:
  clusterNetwork:
    pods: { cidrBlocks: [192.168.128.0/18] }
    services: { cidrBlocks: [10.96.0.0/16] }
  controlPlaneEndpoint: { host: 10.20.30.4, port: 6443 }
  topology:
    class: builtin-generic-v3.4.0
    version: v1.33.1+vmware.1-fips-vkr.2
    variables:
      - { name: vmClass, value: best-effort-medium }
      - { name: storageClass, value: vsan-default }
      - name: osConfiguration
        value:
          systemProxy:
            http: http://proxy.example.com:8080
            https: http://proxy.example.com:8080
            noProxy: [.svc, .cluster.local, 10.244.0.0/20, 10.20.0.0/24]
