apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    cdk8s-noproxy/own: '{"*":".cluster.local .cluster.local. .corp.example.com .svc .vcenter.example.net cluster.local corp.example.com kubernetes kubernetes.default kubernetes.default.svc localhost svc vcenter.example.net 10.20.40.0/24 10.20.40.10 10.96.0.0/12 10.96.0.1 127.0.0.1 192.168.0.0/16","*urls":["625f82d7"],"web":{}}'
    cdk8s-noproxy/pods: 192.168.0.0/16
    cdk8s-noproxy/services: 10.96.0.0/12
    cdk8s-noproxy/machines: 10.20.40.0/24
    cdk8s-noproxy/api-host: 10.20.40.10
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
        - name: web
          image: registry.example.com/web:1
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
              value: .cluster.local,.cluster.local.,.corp.example.com,.svc,.vcenter.example.net,cluster.local,corp.example.com,kubernetes,kubernetes.default,kubernetes.default.svc,localhost,svc,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,10.96.0.1,127.0.0.1,192.168.0.0/16
            - name: no_proxy
              value: .cluster.local,.cluster.local.,.corp.example.com,.svc,.vcenter.example.net,cluster.local,corp.example.com,kubernetes,kubernetes.default,kubernetes.default.svc,localhost,svc,vcenter.example.net,10.20.40.0/24,10.20.40.10,10.96.0.0/12,10.96.0.1,127.0.0.1,192.168.0.0/16
            - name: NODE_USE_ENV_PROXY
              value: '1'
            - name: SSL_CERT_DIR
              value: /etc/proxy-ca:/etc/ssl/certs:/etc/pki/tls/certs:/etc/pki/ca-trust/extracted/pem/directory-hash
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/proxy-ca/ca-bundle.crt
            - name: GIT_SSL_CAPATH
              value: /etc/proxy-ca
            - name: GIT_CONFIG_PARAMETERS
              value: '''include.path=/usr/share/ca-certificates/../../../etc/proxy-ca/gitconfig'''
            - name: WGETRC
              value: /etc/proxy-ca/wgetrc
          volumeMounts:
            - name: cdk8s-noproxy-ca
              mountPath: /etc/proxy-ca
              readOnly: true
      volumes:
        - name: cdk8s-noproxy-ca
          configMap:
            name: proxy-ca-75773c32
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: proxy-ca-75773c32
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/compare-options: IgnoreExtraneous
data:
  ca-bundle.crt: |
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
  gitconfig: |
    [http]
    sslCAInfo = /etc/ssl/certs/ca-certificates.crt
  9af69c4d.0: |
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
