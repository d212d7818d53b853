apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    cdk8s-noproxy/load-balancers: 10.20.30.0/24
    cdk8s-noproxy/machines: 10.244.0.0/20
    cdk8s-noproxy/registry-mirrors: mirror.example.net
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
    classRef:
      name: builtin-generic-v3.5.0
      namespace: vmware-system-vks-public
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
              - mirror.example.net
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
                    key: ca-90cbb7af
                    name: green-proxy-ca-7a0ba76c
              - caCert:
                  secretRef:
                    key: ca-d1410386
                    name: green-proxy-ca-7a0ba76c
    version: v1.33.1+vmware.1-fips-vkr.2
    workers:
      machineDeployments:
        - class: node-pool
          name: a
          replicas: 2
          variables:
            overrides:
              - name: vmClass
                value: large
              - name: osConfiguration
                value:
                  ntp:
                    servers:
                      - ntp.test
                  systemProxy:
                    http: http://proxy.example.com:8080
                    https: http://proxy.example.com:8080
                    noProxy:
                      - .cluster.local
                      - .corp.example.com
                      - .svc
                      - localhost
                      - mirror.example.net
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
                            key: ca-90cbb7af
                            name: green-proxy-ca-7a0ba76c
                      - caCert:
                          secretRef:
                            key: ca-d1410386
                            name: green-proxy-ca-7a0ba76c
---
apiVersion: v1
kind: Secret
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: green-proxy-ca-7a0ba76c
  namespace: team-a
data:
  ca-90cbb7af: TFMwdExTMUNSVWRKVGlCRFJWSlVTVVpKUTBGVVJTMHRMUzB0Q2sxSlNVSnVha05EUVZWVFowRjNTVUpCWjBsVlExQkdkbFV2VWxsRlFuRnhkbVp2Y1N0UVJubGpWR1JTZHpGbmQwTm5XVWxMYjFwSmVtb3dSVUYzU1hjS1RrUkZWazFDVFVkQk1WVkZRMmQzVFZKWWFHaGlXRUp6V2xOQ1JHSXpTbmROVW5OM1IxRlpSRlpSVVVSRVFrcEdaVWRHZEdOSGVHeEpSa0o1WWpOb05RcEpSVTVDU1VSSmQwbENZMDVOYWxsNFRXcEpNVTFFWTNoUFZFRTFWMmhuVUUxcVJYbE9ha1Y1VFVSRmQwNTZSVFZOUkd4aFRVUlJlRVpVUVZSQ1owNVdDa0pCYjAxRVJWWTBXVmN4ZDJKSFZXZFJNamw1WTBSRllrMUNhMGRCTVZWRlFYZDNVMUpZYUdoaVdFSnpXbE5DVVdOdE9UUmxVMEpFVVZOQmVVMUdhM2NLUlhkWlNFdHZXa2w2YWpCRFFWRlpTVXR2V2tsNmFqQkVRVkZqUkZGblFVVkdUemhEVkhkd2RqRjJiRTVxV2lzMFNtNXRNRk5PVlVWR2FsVnROVGhzT1FwdGJEQnhXblpDYVdSMkswaFpURXhTUVRGNVoxbENSREpJTTJ0cVQwSkVlRXQyT0V0M1ZVOTJVVEZITTAxNlNUSkpZbEJHUjJGTmVVMUVRWGRFZDFsRUNsWlNNRlJCVVVndlFrRlZkMEYzUlVJdmVrRmtRbWRPVmtoUk5FVkdaMUZWUTFrNU9WQkNiemRNZVdSVWNGUjBiVWxRYjFZcmRWTlFLME0wZDBObldVa0tTMjlhU1hwcU1FVkJkMGxFVTBGQmQxSlJTV2RsUTBWcVkzRkZNRkozVkN0MmRreHdSMnAyTTNOU1dVMHdaRXh3ZG1GVVdVRjZjbWQ1YWtFemMweEJRd3BKVVVNMksxSkRjMFZTV2xsR05EaHVVWFZ4TTI5ck5tUjZZMU5CVGtkbE9XdHdObXBZUkRsRGNXcFphRlJCUFQwS0xTMHRMUzFGVGtRZ1EwVlNWRWxHU1VOQlZFVXRMUzB0TFFvPQ==
  ca-d1410386: TFMwdExTMUNSVWRKVGlCRFJWSlVTVVpKUTBGVVJTMHRMUzB0Q2sxSlNVSjVla05EUVZoSFowRjNTVUpCWjBsVlpGVkxRMWMxV1RoblpERjZaMFk1U1U5NGVqQnNWbmRTWkVkWmQwTm5XVWxMYjFwSmVtb3dSVUYzU1hjS1RXcEZWazFDVFVkQk1WVkZRMmQzVFZKWWFHaGlXRUp6V2xOQ1JHSXpTbmROVW10M1JuZFpSRlpSVVVSRVFrSkdaVWRHZEdOSGVHeEpSa0o1WWpOb05RcEpSVTVDVFVOQldFUlVTVEpOVkVsNVRsUkJNVTFVUlRCT1JtOVpSSHBKZDA1VVJYZFBSRVV5VFVSVmVFMVVVVEJYYWtGNVRWSlZkMFYzV1VSV1VWRkxDa1JCZUVabFIwWjBZMGQ0YkVsRlRuWmpia0Y0UjFSQldFSm5UbFpDUVUxTlJVVldORmxYTVhkaVIxVm5WVWhLZG1WSWEyZFJNRVYzVjFSQlZFSm5ZM0VLYUd0cVQxQlJTVUpDWjJkeGFHdHFUMUJSVFVKQ2QwNURRVUZTVkhRNU5VTXllVE56YlhKb2IxQkNZVUp1YzJKeGEya3pUVFZNVlZSeWRtTjVkRk5CYXdwQlJYaE5WMjVtZGpKWlRXcHZkVW94TVVSb2FGQXdZMnBGT0VNeFVuRXpibVpQVjJwUmQwRXdNR0ZYZFZoTlZpdHZNazEzV1ZSQlpFSm5UbFpJVVRSRkNrWm5VVlZoV2pCTWVteDZhbFpzZWtKUGJubEdWVzVxZFdwblVXb3JjbTkzU0hkWlJGWlNNR3BDUW1kM1JtOUJWV0ZhTUV4NmJIcHFWbXg2UWs5dWVVWUtWVzVxZFdwblVXb3JjbTkzUkhkWlJGWlNNRlJCVVVndlFrRlZkMEYzUlVJdmVrRlBRbWRPVmtoUk9FSkJaamhGUWtGTlEwRlJXWGREWjFsSlMyOWFTUXA2YWpCRlFYZEpSRk5CUVhkU1VVbG5SRzFqUWtGb2VIZFZPRVpKYVRWcmJIQkRkbGh2T0dReUszUTJOQ3RIWld4d1EyWkNiRzFOWlhkWmIwTkpVVVJ5Q2s1WmVtMWFVVWh3VkdkT2JYQlhTRU5qY1M5bmRFVlNja3hvT0hNMGNVRklhRVJtZURGVVNsVlRkejA5Q2kwdExTMHRSVTVFSUVORlVsUkpSa2xEUVZSRkxTMHRMUzBL
type: Opaque
