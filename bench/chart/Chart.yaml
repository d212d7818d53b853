apiVersion: v2
name: hosted-clusters
description: A plain chart with the same objects as the benchmark's fleet, and no checks.
version: 0.1.0
