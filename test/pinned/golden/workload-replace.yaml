apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    cdk8s-noproxy/own: '{"*":".cluster.local .cluster.local. .corp.example.com .svc kubernetes kubernetes.default kubernetes.default.svc localhost 10.20.40.0/24 10.132.0.0/14 127.0.0.1 172.31.0.0/16 172.31.0.1 cart","*urls":["625f82d7"],"web":{"patterns":["*.cluster.local","*.corp.example.com","*.svc","kubernetes","*.kubernetes","kubernetes.default","*.kubernetes.default","kubernetes.default.svc","*.kubernetes.default.svc","localhost","10.20.40.*","10.132.*","10.133.*","10.134.*","10.135.*","127.0.0.1","172.31.*","172.31.0.1","cart","*.cart"]}}'
    cdk8s-noproxy/pods: 10.132.0.0/14
    cdk8s-noproxy/services: 172.31.0.0/16
    cdk8s-noproxy/machines: 10.20.40.0/24
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - args:
            - --cart=http://cart:8080
          image: registry.example.com/web:1
          name: web
          env:
            - name: HTTP_PROXY
              value: http://proxy.example.com:8080
            - name: http_proxy
              value: http://proxy.example.com:8080
            - name: HTTPS_PROXY
              value: http://proxy.example.com:8080
            - name: https_proxy
              value: http://proxy.example.com:8080
            - name: NO_PROXY
              value: .cluster.local,.cluster.local.,.corp.example.com,.svc,kubernetes,kubernetes.default,kubernetes.default.svc,localhost,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,172.31.0.1,cart
            - name: no_proxy
              value: .cluster.local,.cluster.local.,.corp.example.com,.svc,kubernetes,kubernetes.default,kubernetes.default.svc,localhost,10.20.40.0/24,10.132.0.0/14,127.0.0.1,172.31.0.0/16,172.31.0.1,cart
            - name: JAVA_TOOL_OPTIONS
              value: -Dhttp.proxyHost=proxy.example.com -Dhttp.proxyPort=8080 -Dhttps.proxyHost=proxy.example.com -Dhttps.proxyPort=8080 -Dhttp.nonProxyHosts=*.cluster.local|*.corp.example.com|*.svc|kubernetes|*.kubernetes|kubernetes.default|*.kubernetes.default|kubernetes.default.svc|*.kubernetes.default.svc|localhost|10.20.40.*|10.132.*|10.133.*|10.134.*|10.135.*|127.0.0.1|172.31.*|172.31.0.1|cart|*.cart -Djavax.net.ssl.trustStore=/etc/proxy-ca/cacerts.jks
            - name: SSL_CERT_FILE
              value: /etc/proxy-ca/ca-bundle.crt
            - name: REQUESTS_CA_BUNDLE
              value: /etc/proxy-ca/ca-bundle.crt
            - name: CURL_CA_BUNDLE
              value: /etc/proxy-ca/ca-bundle.crt
            - name: GIT_SSL_CAINFO
              value: /etc/proxy-ca/ca-bundle.crt
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/proxy-ca/ca-bundle.crt
            - name: WGETRC
              value: /etc/proxy-ca/wgetrc
          volumeMounts:
            - name: cdk8s-noproxy-ca
              mountPath: /etc/proxy-ca
              readOnly: true
      volumes:
        - name: cdk8s-noproxy-ca
          configMap:
            name: proxy-ca-1cdc8feb
---
apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    argocd.argoproj.io/compare-options: IgnoreExtraneous
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: proxy-ca-1cdc8feb
  namespace: shop
binaryData:
  cacerts.jks: /u3+7QAAAAIAAAACAAAAAgAEY2EtMAAAAAAAAAAAAAVYLjUwOQAAAaIwggGeMIIBRKADAgECAhQI8W9T9FgQGqq9+ir48XJxN1HDWDAKBggqhkjOPQQDAjA0MRUwEwYDVQQKDAxFeGFtcGxlIENvcnAxGzAZBgNVBAMMEkV4YW1wbGUgUHJveHkgQ0EgMjAgFw0yNjEyMjUwNzE5MDlaGA8yMTI2MTIwMTA3MTkwOVowNDEVMBMGA1UECgwMRXhhbXBsZSBDb3JwMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5IENBIDIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAAQU7wJPCm/W+U2Nn7gmebRI1QQWNSbnyX2aXSpm8GJ2/4dgstEDXKBgEPYfeSM4EPEq/wrBQ69DUbczMjYhs8UZozIwMDAPBgNVHRMBAf8EBTADAQH/MB0GA1UdDgQWBBQJj308GjsvJ1OlO2Yg+hX65I/4LjAKBggqhkjOPQQDAgNIADBFAiB4ISNyoTRHBP6+8ukaO/exFgzR0um9pNgDOuDKMDewsAIhALr5EKwRFlgXjydC6reiTp3NxIA0Z72SnqNcP0KqNiFMAAAAAgAEY2EtMQAAAAAAAAAAAAVYLjUwOQAAAc8wggHLMIIBcaADAgECAhR1QoJbljyB3XOAX0g7HPSVXBF0ZjAKBggqhkjOPQQDAjAyMRUwEwYDVQQKDAxFeGFtcGxlIENvcnAxGTAXBgNVBAMMEEV4YW1wbGUgUHJveHkgQ0EwIBcNMjYxMjI1MDUxMTQ0WhgPMjA1MTA4MTYwNTExNDRaMDIxFTATBgNVBAoMDEV4YW1wbGUgQ29ycDEZMBcGA1UEAwwQRXhhbXBsZSBQcm94eSBDQTBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABFO33kLbLeyauGg8FoGexuqSLczktROu9zK1ICQATExad+/ZgyOi4nXUOGE/RyMTwLVGred85aNDADTRpa5cxX6jYzBhMB0GA1UdDgQWBBRpnQvOXONWXME6fIVSeO6OBCP6ujAfBgNVHSMEGDAWgBRpnQvOXONWXME6fIVSeO6OBCP6ujAPBgNVHRMBAf8EBTADAQH/MA4GA1UdDwEB/wQEAwIBBjAKBggqhkjOPQQDAgNIADBFAiAOZwECHHBTwUiLmSWkK9ejx3b63rj4Z6WkJ8GWYx7BigIhAOs1jOZlAelOA2alYcJyr+C0RGsuHyzioAeEN/HVMlRL3T+2Psq9lslVzwn8IMQTBQxQIWc=
data:
  ca-bundle.crt: |
    -----BEGIN CERTIFICATE-----
    MIIBnjCCAUSgAwIBAgIUCPFvU/RYEBqqvfoq+PFycTdRw1gwCgYIKoZIzj0EAwIw
    NDEVMBMGA1UECgwMRXhhbXBsZSBDb3JwMRswGQYDVQQDDBJFeGFtcGxlIFByb3h5
    IENBIDIwIBcNMjYxMjI1MDcxOTA5WhgPMjEyNjEyMDEwNzE5MDlaMDQxFTATBgNV
    BAoMDEV4YW1wbGUgQ29ycDEbMBkGA1UEAwwSRXhhbXBsZSBQcm94eSBDQSAyMFkw
    EwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEFO8CTwpv1vlNjZ+4Jnm0SNUEFjUm58l9
    ml0qZvBidv+HYLLRA1ygYBD2H3kjOBDxKv8KwUOvQ1G3MzI2IbPFGaMyMDAwDwYD
    VR0TAQH/BAUwAwEB/zAdBgNVHQ4EFgQUCY99PBo7LydTpTtmIPoV+uSP+C4wCgYI
    KoZIzj0EAwIDSAAwRQIgeCEjcqE0RwT+vvLpGjv3sRYM0dLpvaTYAzrgyjA3sLAC
    IQC6+RCsERZYF48nQuq3ok6dzcSANGe9kp6jXD9CqjYhTA==
    -----END CERTIFICATE-----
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
  wgetrc: |
    ca_certificate = /etc/proxy-ca/ca-bundle.crt
