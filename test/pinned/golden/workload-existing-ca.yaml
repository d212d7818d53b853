apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  annotations:
    cdk8s-noproxy/own: '{"*":".cluster.local .cluster.local. .corp.example.com .svc kubernetes kubernetes.default kubernetes.default.svc localhost 10.20.40.0/24 10.132.0.0/14 127.0.0.1 172.31.0.0/16 172.31.0.1 cart","*urls":["625f82d7"],"web":{}}'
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
            - name: SSL_CERT_DIR
              value: /etc/proxy-ca:/etc/ssl/certs:/etc/pki/tls/certs:/etc/pki/ca-trust/extracted/pem/directory-hash
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/proxy-ca/ca-bundle.crt
            - name: GIT_SSL_CAPATH
              value: /etc/ssl/certs
            - name: GIT_SSL_CAINFO
              value: /etc/proxy-ca/ca-bundle.crt
          volumeMounts:
            - name: cdk8s-noproxy-ca
              mountPath: /etc/proxy-ca
              readOnly: true
      volumes:
        - name: cdk8s-noproxy-ca
          configMap:
            name: our-ca
