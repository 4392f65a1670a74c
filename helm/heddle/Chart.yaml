apiVersion: v2
name: heddle
description: A cluster resource manager with YARN's model, and its agents
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
