apiVersion: v2
name: rota
description: A Kubernetes batch scheduler whose state is a log
type: application
version: 0.2.0
appVersion: 0.2.0
